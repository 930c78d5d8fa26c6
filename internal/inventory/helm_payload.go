package inventory

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v2"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// No error in this file wraps a parser's error: that could quote the Secret.

const (
	maxReleaseBytes = 64 << 20
	// maxDocumentMarks bounds the nodes of one YAML document, each of which takes
	// a hundred times its text in memory.
	maxDocumentMarks = 500_000

	errReleaseTooLarge  = limitError("the release unpacks to more than the limit of 64 MiB")
	errDocumentTooLarge = limitError("a document of the manifest has more than the limit of 500,000 YAML punctuation marks")
)

type releaseData struct {
	Release []byte `json:"release"`
}

type release struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Manifest  string `json:"manifest"`
}

func releaseMembers(secret *Object, name string) (*memberList, error) {
	data, err := decode[releaseData]("data", secret.Data)
	if err != nil || len(data.Release) == 0 {
		return nil, errors.New("the key release is missing")
	}
	unpacked, err := unpack(data.Release)
	if err != nil {
		return nil, err
	}
	content, err := decode[release]("release", unpacked)
	if err != nil || content.Name != name {
		return nil, fmt.Errorf("the key release does not hold the JSON of a release named %s", name)
	}

	members, number := &memberList{}, 0
	for text := range documents(content.Manifest) {
		number++
		if countMarks(text) > maxDocumentMarks {
			return nil, errDocumentTooLarge
		}
		var object *manifestObject
		if yaml.Unmarshal([]byte(text), &object) != nil {
			return nil, fmt.Errorf("document %d of the manifest is not the YAML of an object", number)
		}
		if err := object.addTo(members, cmp.Or(content.Namespace, secret.Namespace)); err != nil {
			return nil, err
		}
	}
	return members, nil
}

func unpack(encoded []byte) ([]byte, error) {
	packed, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil, errors.New("the key release is not base64")
	}
	if !bytes.HasPrefix(packed, []byte{0x1f, 0x8b}) {
		return packed, nil
	}
	// Measure first, so that a gzip bomb is refused before memory is allocated for it.
	size, err := gunzip(io.Discard, packed)
	if err != nil {
		return nil, err
	}
	unpacked := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = gunzip(unpacked, packed)
	return unpacked.Bytes(), err
}

func gunzip(to io.Writer, packed []byte) (size int64, err error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		size, err = io.Copy(to, io.LimitReader(reader, maxReleaseBytes+1))
	}
	switch {
	case err != nil:
		return 0, errors.New("the key release holds damaged gzip data")
	case size > maxReleaseBytes:
		return 0, errReleaseTooLarge
	default:
		return size, nil
	}
}

// documents splits a manifest where Helm does: at each --- that starts a line.
func documents(manifest string) iter.Seq[string] {
	return strings.SplitSeq(strings.TrimPrefix(manifest, "---"), "\n---")
}

func countMarks(text string) (marks int) {
	for _, mark := range []string{":", ",", "- ", "-\n", "-\r", "?", "[", "{"} {
		marks += strings.Count(text, mark)
	}
	return marks
}

// manifestObject is the identity of an object, or a list of objects.
type manifestObject struct {
	head struct {
		APIVersion string `yaml:"apiVersion"`
		Kind       string `yaml:"kind"`
		Metadata   struct {
			Namespace string `yaml:"namespace"`
			Name      string `yaml:"name"`
		} `yaml:"metadata"`
	}
	isList bool
	items  []*manifestObject
}

// UnmarshalYAML reads items only in a list. An object with a name is no list,
// even if its kind ends in List, as AllowList does.
func (o *manifestObject) UnmarshalYAML(unmarshal func(any) error) error {
	if err := unmarshal(&o.head); err != nil {
		return err
	}
	if o.isList = o.head.Kind == "List" || strings.HasSuffix(o.head.Kind, "List") && o.head.Metadata.Name == ""; !o.isList {
		return nil
	}
	var list struct {
		Items []*manifestObject `yaml:"items"`
	}
	err := unmarshal(&list)
	o.items = list.Items
	return err
}

// addTo accepts a nil receiver, which is an empty document.
func (o *manifestObject) addTo(members *memberList, namespace string) error {
	if o == nil {
		return nil
	}
	if !o.isList {
		ref := kpt.ObjectRef{Kind: o.head.Kind, Namespace: cmp.Or(o.head.Metadata.Namespace, namespace), Name: o.head.Metadata.Name}
		if group, _, grouped := strings.Cut(o.head.APIVersion, "/"); grouped {
			ref.Group = group
		}
		return members.add(ref)
	}
	for _, item := range o.items {
		if item != nil && item.head.Kind == "" {
			item.head.APIVersion, item.head.Kind = o.head.APIVersion, strings.TrimSuffix(o.head.Kind, "List")
		}
		if err := item.addTo(members, namespace); err != nil {
			return err
		}
	}
	return nil
}
