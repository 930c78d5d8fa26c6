package inventory

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"time"
	"unicode/utf8"
)

// No error in this file wraps a parser's error: that could quote the Secret.

const (
	// maxReleaseBytes is 26 times what a Secret can hold of gzip data. Charts of CRDs unpack to some 15 times.
	maxReleaseBytes    = 20 << 20
	errReleaseTooLarge = limitError("the release unpacks to more than the limit of 20 MiB")
)

type releaseData struct {
	Release []byte `json:"release"`
}

// release is one revision as Helm stores it, without its values and templates.
type release struct {
	Name      jsonText `json:"name"`
	Namespace jsonText `json:"namespace"`
	Manifest  jsonText `json:"manifest"`
	Info      struct {
		LastDeployed jsonText `json:"last_deployed"`
		// Description can quote values and manifests, so it must never be kept.
		Description jsonText `json:"description"`
	} `json:"info"`
	Chart struct {
		Metadata struct {
			Version    jsonText `json:"version"`
			AppVersion jsonText `json:"appVersion"`
		} `json:"metadata"`
	} `json:"chart"`
	Hooks hookList `json:"hooks"`
}

// helmTime reads a time on the clock of the machine that ran helm. Helm 3 writes "" for none.
func helmTime(text jsonText) time.Time {
	parsed, _ := time.Parse(time.RFC3339, text.String())
	return parsed
}

func decodeRelease(secret *Object, name string) (*release, error) {
	data, err := decode[releaseData]("data", secret.Data)
	if err != nil || len(data.Release) == 0 {
		return nil, errors.New("the key release is missing")
	}
	unpacked, err := unpack(data.Release)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(unpacked) {
		// The decoder would replace each such byte of a key with three.
		return nil, errors.New("the key release is not UTF-8")
	}
	content, err := decode[release]("release", unpacked)
	if err != nil || string(content.Name) != name {
		return nil, fmt.Errorf("the key release does not hold the JSON of a release named %s", name)
	}
	if len(content.Namespace) == 0 {
		content.Namespace = jsonText(secret.Namespace)
	}
	return &content, nil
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
