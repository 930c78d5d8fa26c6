package proxy

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"rollcall.dev/rollcall/internal/heartbeat"
	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

// Request is one call to the API server, in the terms of RBAC.
type Request struct {
	// Verb is get, list, watch, create, update, patch, delete or deletecollection.
	Verb string
	// Group, Version and Resource (the plural) are empty for discovery and
	// other paths that name no resource.
	Group, Version, Resource string
	Subresource              string
	// Namespace is empty for a cluster-wide request. Name is empty for a
	// collection, and so for a create.
	Namespace, Name string
	Path            string
	Query           url.Values
	// MetadataOnly says that the client asked for PartialObjectMetadata.
	MetadataOnly bool
	// Protobuf says that the client preferred it to JSON.
	Protobuf bool
	// Time is when the request arrived.
	Time time.Time
	// Code is the response's status, or 0 while there is none.
	Code int
}

// IsWrite reports whether the request asks for a change, whatever the answer.
func (r Request) IsWrite() bool {
	return r.Verb != "get" && r.Verb != "list" && r.Verb != "watch"
}

// IsStatusWrite reports whether the request writes a ResourceGroup's status.
func (r Request) IsStatusWrite() bool {
	return r.IsWrite() && r.Resource == "resourcegroups" && r.Subresource == "status"
}

// IsHistory reports whether the request reads or writes a history, which follows its group's status a little later.
func (r Request) IsHistory() bool { return r.Resource == rollcall.HistoryResource }

// IsHeartbeat reports whether the request reads or writes a heartbeat, which goes on whatever else happens.
func (r Request) IsHeartbeat() bool { return r.Resource == "leases" && r.Name == heartbeat.LeaseName }

func (r Request) String() string {
	return fmt.Sprintf("%s %s %s: %d", r.Time.Format("15:04:05.000"), r.Verb, r.Path, r.Code)
}

// Requests is a stretch of the record, in order of arrival.
type Requests []Request

// Where returns the requests that match, as in Where(Request.IsStatusWrite).
func (rs Requests) Where(match func(Request) bool) Requests {
	return slices.DeleteFunc(slices.Clone(rs), func(r Request) bool { return !match(r) })
}

func (rs Requests) String() string {
	var lines strings.Builder
	for _, r := range rs {
		fmt.Fprintln(&lines, r)
	}
	return lines.String()
}

// For matches the requests for a resource, such as "deployments", that have one
// of the verbs, or any verb if none is given.
func For(resource string, verbs ...string) func(Request) bool {
	return func(r Request) bool {
		return r.Resource == resource && (len(verbs) == 0 || slices.Contains(verbs, r.Verb))
	}
}

func parse(in *http.Request) Request {
	r := Request{
		Path:         in.URL.Path,
		Query:        in.URL.Query(),
		MetadataOnly: strings.Contains(in.Header.Get("Accept"), "as=PartialObjectMetadata"),
		Protobuf:     strings.HasPrefix(in.Header.Get("Accept"), "application/vnd.kubernetes.protobuf"),
		Time:         time.Now(),
	}
	switch parts := strings.Split(strings.Trim(path.Clean(r.Path), "/"), "/"); {
	case parts[0] == "api" && len(parts) > 2:
		r.Version = parts[1]
		r.setTarget(parts[2:])
	case parts[0] == "apis" && len(parts) > 3:
		r.Group, r.Version = parts[1], parts[2]
		r.setTarget(parts[3:])
	}
	r.Verb = r.verbOf(in.Method)
	return r
}

func (r *Request) setTarget(parts []string) {
	if parts[0] == "namespaces" && len(parts) > 2 && parts[2] != "status" && parts[2] != "finalize" {
		r.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "")
	r.Resource, r.Name, r.Subresource = parts[0], parts[1], parts[2]
}

func (r Request) verbOf(method string) string {
	collection := r.Resource != "" && r.Name == ""
	switch {
	case method == http.MethodPost:
		return "create"
	case method == http.MethodPut:
		return "update"
	case method == http.MethodDelete && collection:
		return "deletecollection"
	case method != http.MethodGet || !collection:
		return strings.ToLower(method)
	case r.Query.Get("watch") == "true" || r.Query.Get("watch") == "1":
		return "watch"
	default:
		return "list"
	}
}
