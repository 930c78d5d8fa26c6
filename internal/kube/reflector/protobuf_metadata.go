package reflector

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"rollcall.dev/rollcall/internal/kube/wire"
)

// The numbers of fields in an object, its metav1.ObjectMeta, and an entry of managedFields.
const (
	objectMetadata = 1

	metaName          = 1
	metaNamespace     = 3
	metaVersion       = 6
	metaGeneration    = 7
	metaDeletion      = 9
	metaAnnotations   = 12
	metaFinalizers    = 14
	metaManagedFields = 17

	entryTime, entryFields, fieldsRaw = 4, 7, 1
)

// decodeHeader reads the Header of an object of any kind.
func decodeHeader(object []byte) (*Header, error) {
	header := &Header{}
	meta, encoded := &header.Metadata, wire.Find(object, objectMetadata)
	if encoded.Number == 0 {
		return nil, wire.ErrMalformed
	}
	return header, wire.Each(encoded.Bytes, func(f wire.Field) {
		switch f.Number {
		case metaName:
			meta.Name = wire.Text(f.Bytes)
		case metaNamespace:
			meta.Namespace = wire.Text(f.Bytes)
		case metaVersion:
			meta.ResourceVersion = wire.Text(f.Bytes)
		case metaGeneration:
			meta.Generation = int64(f.Int)
		case metaDeletion:
			if at := wire.Time(f.Bytes); !at.IsZero() {
				meta.DeletionTimestamp = &metav1.Time{Time: at}
			}
		case metaAnnotations:
			if meta.Annotations == nil {
				meta.Annotations = map[string]string{}
			}
			meta.Annotations[wire.Text(wire.Find(f.Bytes, 1).Bytes)] = wire.Text(wire.Find(f.Bytes, 2).Bytes)
		case metaFinalizers:
			meta.Finalizers = append(meta.Finalizers, wire.Text(f.Bytes))
		}
	})
}

// protobufDates is jsonDates for protobuf.
func protobufDates(object []byte, each func(time.Time)) (deleting bool) {
	_ = wire.Each(wire.Find(object, objectMetadata).Bytes, func(f wire.Field) {
		if deleting = deleting || f.Number == metaDeletion; f.Number == metaManagedFields {
			each(wire.Time(wire.Find(f.Bytes, entryTime).Bytes))
		}
	})
	return deleting
}

// tooDeep finds managedFields that JSON could not carry, so that such an object reads the same in both encodings.
func tooDeep(object []byte) (lacks *DecodeError) {
	const shortestTooDeep = 2 * 9_000
	if len(object) < shortestTooDeep {
		return nil
	}
	_ = wire.Each(wire.Find(object, objectMetadata).Bytes, func(f wire.Field) {
		if f.Number != metaManagedFields || len(f.Bytes) < shortestTooDeep {
			return
		}
		fields := wire.Find(wire.Find(f.Bytes, entryFields).Bytes, fieldsRaw).Bytes
		inPlace := slices.Concat([]byte(`{"metadata":{"managedFields":[{"fieldsV1":`), fields, []byte(`}]}}`))
		if err := kjson.UnmarshalCaseSensitivePreserveInts(inPlace, &struct{}{}); err != nil && len(fields) > 0 {
			lacks = &DecodeError{Fields: []string{"metadata.managedFields"}, cause: err}
		}
	})
	return lacks
}
