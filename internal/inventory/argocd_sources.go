package inventory

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	kjson "sigs.k8s.io/json"

	"rollcall.dev/rollcall/internal/field"
)

// argoSources are the source or sources of a spec, or a copy of them.
type argoSources struct {
	Source  argoSource   `json:"source"`
	Sources []argoSource `json:"sources"`
}

func (s argoSources) list() []argoSource {
	if len(s.Sources) > 0 {
		return s.Sources
	}
	if s.Source.settings.isEmpty() {
		return nil
	}
	return []argoSource{s.Source}
}

// digest is empty if there is no source.
func (s argoSources) digest() string {
	var settings []string
	for _, source := range s.list() {
		settings = append(settings, source.settings.String())
	}
	return digestOf(settings...)
}

// nulls is a digest of the places of the values that are null. To Helm, such a value removes the chart's default.
func (s argoSources) nulls() string {
	var places []string
	for i, source := range s.list() {
		for _, place := range source.settings.nulls {
			places = append(places, fmt.Sprint(i, place))
		}
	}
	return digestOf(places...)
}

func digestOf(parts ...string) string {
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// differ is false if either value is not known.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

// include reports whether the sources are the others, but for keys that those lack.
func (s argoSources) include(others argoSources) bool {
	return slices.EqualFunc(s.list(), others.list(), func(a, b argoSource) bool { return includes(a.settings.value, b.settings.value) })
}

type argoSource struct {
	argoOrigin
	settings argoSettings
}

// argoOrigin says where a source's files are.
type argoOrigin struct {
	RepoURL        string `json:"repoURL"`
	TargetRevision string `json:"targetRevision"`
	Path           string `json:"path"`
	Chart          string `json:"chart"`
}

func (s *argoSource) UnmarshalJSON(data []byte) error {
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &s.argoOrigin); err != nil {
		return err
	}
	return s.settings.UnmarshalJSON(data)
}

// argoSettings is JSON that is only compared, in the form that is the same in
// each of Argo CD's copies. It has no type, so that a field which a later Argo
// CD adds counts too.
type argoSettings struct {
	value any
	// nulls are the places of the Helm values that are null, which no copy has.
	nulls []string
}

// UnmarshalJSON rounds large integers, as Argo CD's copies do.
func (s *argoSettings) UnmarshalJSON(data []byte) error {
	var value any
	err := json.Unmarshal(data, &value)
	source, _ := value.(map[string]any)
	s.nulls = nullsIn(field.Map(source).Map("helm", "valuesObject"), "")
	s.value = withoutZeros(value)
	return err
}

func nullsIn(values map[string]any, path string) (places []string) {
	for key, value := range values {
		if inner, isMap := value.(map[string]any); isMap {
			places = append(places, nullsIn(inner, path+"."+key)...)
		} else if value == nil {
			places = append(places, path+"."+key)
		}
	}
	slices.Sort(places)
	return places
}

func (s argoSettings) isEmpty() bool { return s.value == nil }

// String is empty if the settings are.
func (s argoSettings) String() string {
	if s.isEmpty() {
		return ""
	}
	encoded, _ := json.Marshal(s.value) //nolint:errchkjson // It was decoded from JSON.
	return string(encoded)
}

// freeForm are the fields whose contents are the user's, where false, 0 and "" are values like any other.
var freeForm = []string{"valuesObject", "commonLabels", "commonAnnotations", "string", "map", "array"}

// withoutZeros drops empty fields, which Argo CD may add or omit when it copies a source.
func withoutZeros(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if !slices.Contains(freeForm, key) {
				value[key] = withoutZeros(inner)
			} else if isEmpty(withoutNulls(inner)) {
				value[key] = nil
			}
		}
		withoutNulls(value)
	case []any:
		for i, item := range value {
			value[i] = withoutZeros(item)
		}
	}
	if value == nil || isEmpty(value) || reflect.ValueOf(value).IsZero() {
		return nil
	}
	return value
}

func isEmpty(value any) bool {
	collection := reflect.ValueOf(value)
	return (collection.Kind() == reflect.Map || collection.Kind() == reflect.Slice) && collection.Len() == 0
}

// withoutNulls drops null fields in place. The merge patches that write the status cannot store them.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if withoutNulls(inner) == nil {
				delete(value, key)
			}
		}
	case []any:
		for _, item := range value {
			withoutNulls(item)
		}
	}
	return value
}

// includes reports whether whole could be the result of merging part into something older.
func includes(whole, part any) bool {
	fields, isMap := whole.(map[string]any)
	wanted, wantsMap := part.(map[string]any)
	if !isMap || !wantsMap {
		return reflect.DeepEqual(whole, part)
	}
	for key, value := range wanted {
		if !includes(fields[key], value) {
			return false
		}
	}
	return true
}

// wantedSources are those that Argo CD is to compare.
func (s *applicationSpec) wantedSources() argoSources {
	if s.SourceHydrator != nil {
		return argoSources{Source: s.SourceHydrator.syncSource()}
	}
	return s.argoSources
}

// isOutdated reports whether the status describes an older spec. Applications have no observedGeneration.
func (a *application) isOutdated() bool {
	compared := a.status.Sync.ComparedTo
	if len(compared.list()) == 0 {
		return false
	}
	// Older versions of Argo CD do not copy ignoreDifferences, and a first one can hide no difference of a Synced comparison.
	return differ(compared.digest(), a.spec.wantedSources().digest()) || a.spec.Destination.movedFrom(compared.Destination) ||
		!compared.IgnoreDifferences.isEmpty() && compared.IgnoreDifferences.String() != a.spec.IgnoreDifferences.String()
}

// movedFrom allows for a copy to which Argo CD has added the cluster's other name.
func (d argoDestination) movedFrom(compared argoDestination) bool {
	namesCluster := compared.Server != "" || compared.Name != ""
	sameCluster := d.Server != "" && d.Server == compared.Server || d.Name != "" && d.Name == compared.Name || d.isLocal() && compared.isLocal()
	return d.Namespace != compared.Namespace || namesCluster && !sameCluster
}
