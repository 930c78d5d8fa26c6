package reflector

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"rollcall.dev/rollcall/internal/kube"
)

const pageSize = "500"

// List reads the target as it is now, in pages, and returns the list's version.
func (f Feed[T]) List(ctx context.Context, each func(types.NamespacedName, T)) (Version, error) {
	version, err := f.list(ctx, each)
	return ParseVersion(version), err
}

func (f Feed[T]) list(ctx context.Context, each func(types.NamespacedName, T)) (version string, err error) {
	for next := ""; ; {
		body, err := f.openPage(ctx, next)
		if err != nil {
			return "", err
		}
		page, err := f.readPage(body, each)
		_ = body.Close()
		if err != nil {
			return "", fmt.Errorf("cannot read the server's answer: %w", err)
		}
		if next = page.Continue; next == "" {
			return page.ResourceVersion, nil
		}
	}
}

func (f Feed[T]) openPage(ctx context.Context, continueToken string) (io.ReadCloser, error) {
	params := map[string]string{"limit": pageSize, "continue": continueToken}
	if !f.retryPages {
		return f.open(ctx, kube.AcceptMetadataList, params)
	}
	result := f.request(kube.AcceptMetadataList, params).Do(ctx)
	body, _ := result.Raw()
	return io.NopCloser(bytes.NewReader(body)), result.Error()
}

// readPage decodes one item at a time. A truncated body is an error, or the
// objects that it lacks would be reported as NotFound.
func (f Feed[T]) readPage(body io.Reader, each func(types.NamespacedName, T)) (page metav1.ListMeta, err error) {
	decoder := json.NewDecoder(body)
	if _, err := decoder.Token(); err != nil {
		return page, err
	}
	hasItems := false
	for decoder.More() {
		field, err := decoder.Token()
		if err != nil {
			return page, err
		}
		switch field {
		case "items":
			hasItems, err = true, f.readItems(decoder, each)
		case "metadata":
			err = decoder.Decode(&page)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return page, err
		}
	}
	if _, err := decoder.Token(); err != nil {
		return page, err
	}
	if !hasItems {
		return page, fmt.Errorf("the answer from %s is not a list", f.target.Path())
	}
	return page, nil
}

func (f Feed[T]) readItems(decoder *json.Decoder, each func(types.NamespacedName, T)) error {
	if opening, err := decoder.Token(); err != nil || opening == nil {
		return err
	}
	var raw json.RawMessage
	for decoder.More() {
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		decoded, err := f.decode(raw)
		if err != nil {
			return err
		}
		each(decoded.key, decoded.value)
	}
	_, err := decoder.Token()
	return err
}
