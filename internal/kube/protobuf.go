package kube

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
)

// protobufErrors lets a client read the Status that comes when a request for protobuf fails.
type protobufErrors struct {
	runtime.NegotiatedSerializer
	mediaTypes []runtime.SerializerInfo
}

func withProtobufErrors(others runtime.NegotiatedSerializer) protobufErrors {
	scheme := runtime.NewScheme()
	scheme.AddUnversionedTypes(schema.GroupVersion{Version: "v1"}, &metav1.Status{})
	return protobufErrors{others, append(slices.Clone(others.SupportedMediaTypes()), runtime.SerializerInfo{
		MediaType: runtime.ContentTypeProtobuf, MediaTypeType: "application", MediaTypeSubType: "vnd.kubernetes.protobuf",
		Serializer: protobuf.NewSerializer(scheme, scheme),
	})}
}

func (s protobufErrors) SupportedMediaTypes() []runtime.SerializerInfo { return s.mediaTypes }
