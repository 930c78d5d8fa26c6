// Package query reads ResourceGroups from a cluster, once or as they change.
// It knows where they are served, so it needs no discovery.
package query

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"

	"rollcall.dev/rollcall/internal/groupstatus"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

const pageSize = "500"

// ErrNotServed means that the cluster lacks the ResourceGroup CRD.
var ErrNotServed = errors.New("the cluster does not serve resourcegroups.kpt.dev: is Rollcall installed?")

// Client reads and writes ResourceGroups. It is safe for concurrent use.
type Client struct {
	rest *rest.RESTClient
}

// NewClient makes no request.
func NewClient(config *rest.Config) (*Client, error) {
	scheme := runtime.NewScheme()
	if err := kpt.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.APIPath, config.GroupVersion = "/apis", &kpt.GroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.QPS = -1
	client, err := rest.RESTClientFor(config)
	return &Client{rest: client}, err
}

// Get returns nil if the group does not exist.
func (c *Client) Get(ctx context.Context, ref kpt.GroupRef) (*groupstatus.Group, error) {
	if !addressable(ref) {
		return nil, nil
	}
	var object kpt.ResourceGroup
	err := decode(c.rest.Get().Namespace(ref.Namespace).Resource(kpt.Resource).Name(ref.Name).Do(ctx), &object)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return groupstatus.NewGroup(&object), nil
}

// addressable is false for what a spec can name though no group can be called so.
func addressable(ref kpt.GroupRef) bool {
	return len(rest.IsValidPathSegmentName(ref.Name))+len(rest.IsValidPathSegmentName(ref.Namespace)) == 0
}

// Save creates a group, or replaces it if it has a resourceVersion.
func (c *Client) Save(ctx context.Context, group *kpt.ResourceGroup, dryRun bool) error {
	request := c.rest.Post()
	if group.ResourceVersion != "" {
		request = c.rest.Put().Name(group.Name)
	}
	if dryRun {
		request.Param("dryRun", "All")
	}
	return decode(request.Namespace(group.Namespace).Resource(kpt.Resource).Body(group).Do(ctx), &kpt.ResourceGroup{})
}

// scope is what one list or watch asks for.
type scope struct {
	// An empty namespace means all of them, and an empty name any.
	kpt.GroupRef
	selector string
}

func (c *Client) request(in scope) *rest.Request {
	request := c.rest.Get().NamespaceIfScoped(in.Namespace, in.Namespace != "").Resource(kpt.Resource)
	if in.Name != "" {
		request.Param("fieldSelector", fields.OneTermEqualSelector("metadata.name", in.Name).String())
	}
	if in.selector != "" {
		request.Param("labelSelector", in.selector)
	}
	return request
}

// list is a consistent read: it is never older than the moment of the call.
func (c *Client) list(ctx context.Context, in scope) (groups []*groupstatus.Group, resourceVersion string, err error) {
	for next := ""; ; {
		request := c.request(in).Param("limit", pageSize)
		if next != "" {
			request.Param("continue", next)
		}
		var page kpt.ResourceGroupList
		if err := decode(request.Do(ctx), &page); err != nil {
			return nil, "", err
		}
		for i := range page.Items {
			groups = append(groups, groupstatus.NewGroup(&page.Items[i]))
		}
		if next = page.Continue; next == "" {
			return groups, page.ResourceVersion, nil
		}
	}
}

// decode skips the codec, which would parse the body twice.
func decode(result rest.Result, into runtime.Object) error {
	if err := result.Error(); err != nil {
		return explainNotFound(err)
	}
	body, _ := result.Raw()
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("cannot read the server's answer: %w", err)
	}
	return nil
}

// explainNotFound tells a missing kind from a missing object or namespace.
func explainNotFound(err error) error {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) {
		return err
	}
	if details := status.ErrStatus.Details; details == nil || details.Name == "" || apierrors.IsUnexpectedServerError(err) {
		return ErrNotServed
	}
	return err
}
