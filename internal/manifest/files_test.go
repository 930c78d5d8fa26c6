package manifest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/resource"
)

func pod(name string) string { return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: " + name + "\n" }

func names(t *testing.T, in Input) string {
	t.Helper()
	var all []string
	for _, object := range contents(t, in) {
		all = append(all, nameOf(object))
	}
	return strings.Join(all, " ")
}

func TestPathsGiveWhatKubectlReads(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, ".", map[string]string{
		"app/.generated.yaml": pod("generated"), "app/.d/a.yml": pod("dot"), "app/B.YAML": pod("upper"), "app/README.md": "# x: y: z",
		"app/c.yaml": pod("c"), "app/sub.yaml/b.json": otherJSON, "app/[x].yaml": pod("brackets"),
		"app/k/kustomization": "", "base/pod.yaml": pod("p"), "base/kustomization.yaml": "namePrefix: x-\nresources: [pod.yaml]\n",
	})
	server := httptest.NewServer(http.FileServer(http.Dir("app")))
	defer server.Close()
	for want, options := range map[string]resource.FilenameOptions{
		"generated brackets c":       {Filenames: []string{"app"}},
		"dot generated brackets c b": {Filenames: []string{"app"}, Recursive: true},
		"upper brackets":             {Filenames: []string{"app/B.YAML", "app/[x].yaml"}},
		"generated brackets c b":     {Filenames: []string{"app/*.yaml"}},
		"c":                          {Filenames: []string{server.URL + "/c.yaml"}},
		"x-p":                        {Kustomize: "base"},
	} {
		infos, err := kubectl().FilenameParam(false, &options).Do().Infos()
		var theirs []string
		for _, info := range infos {
			theirs = append(theirs, info.Name)
		}
		in, _ := noting(Input{Paths: options.Filenames, Recursive: options.Recursive, Kustomization: options.Kustomize})
		if ours := names(t, in); err != nil || ours != want || strings.Join(theirs, " ") != want {
			t.Errorf("%+v: we read %q and kubectl %q (%v), want %q", options, ours, theirs, err, want)
		}
	}

	in, notes := noting(Input{Paths: []string{"app,base/pod.yaml"}})
	const wantNotes = `left out the directory app/k: -R includes it
left out the directory app/sub.yaml: -R includes it
left out app/B.YAML, as kubectl does: its extension is not in lower case
`
	if got := names(t, in); got != "generated brackets c p" || notes.String() != wantNotes {
		t.Errorf("got %q with the notes %q", got, notes)
	}
	for want, in := range map[string]Input{
		"absent.yaml: no such file":                {Paths: []string{"base/pod.yaml", "absent.yaml"}},
		"/absent.yaml: the server answered 404":    {Paths: []string{server.URL + "/absent.yaml?token=secret"}},
		"cannot build the kustomization in app/.d": {Kustomization: "app/.d"},
	} {
		_, err := objectsOf(in)
		wantError(t, err, want)
	}
}

func TestDirectoriesThatKubectlRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, ".", map[string]string{
		"upper/A.YML": pod("a"), "repo/a.yaml": pod("a"), "repo/._a.yaml": "\x00\x05\x16\x07\x00", "repo/.github/ci.yml": "on: push\n",
		"broken/a.yaml": pod("a"), "broken/.generated.yaml": pod("b") + "spec: [",
	})
	if err := os.Symlink("me@host.1", "repo/.#a.yaml"); err != nil {
		t.Fatal(err)
	}
	for dir, wantNotes := range map[string]int{"upper": 0, "repo": 3} {
		in, notes := noting(Input{Paths: []string{dir}, Recursive: true})
		if got := names(t, in); got != "a" || strings.Count(notes.String(), "left out a hidden file") != wantNotes {
			t.Errorf("%s: got %q with the notes %q", dir, got, notes)
		}
	}
	_, err := objectsOf(Input{Paths: []string{"broken"}})
	wantError(t, err, ".generated.yaml: document 1: invalid YAML")
}
