package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var archiveNames = map[platform]string{
	{"linux", "amd64"}:   "kubectl-rollcall_v1.2.3_linux_amd64.tar.gz",
	{"linux", "arm64"}:   "kubectl-rollcall_v1.2.3_linux_arm64.tar.gz",
	{"darwin", "amd64"}:  "kubectl-rollcall_v1.2.3_darwin_amd64.tar.gz",
	{"darwin", "arm64"}:  "kubectl-rollcall_v1.2.3_darwin_arm64.tar.gz",
	{"windows", "amd64"}: "kubectl-rollcall_v1.2.3_windows_amd64.zip",
}

func archiveEntries(t *testing.T, r release, name string) map[string]string {
	t.Helper()
	packed := bytes.NewReader(contentOf(t, r, "dist/"+name))
	if !strings.HasSuffix(name, ".zip") {
		plain, err := gzip.NewReader(packed)
		check(t, err)
		return tarEntries(t, plain)
	}
	archive, err := zip.NewReader(packed, packed.Size())
	check(t, err)
	entries := map[string]string{}
	for _, entry := range archive.File {
		content, err := fs.ReadFile(archive, entry.Name)
		check(t, err)
		entries[entry.Name] = fmt.Sprintf("%s %s", entry.Mode(), content)
	}
	return entries
}

func TestKrewLeadsEachPlatformToItsOwnBinary(t *testing.T) {
	r := standInRelease(t)
	r.downloadBase = " https://example.com/v1.2.3/ "
	check(t, r.writeDist())
	krew := strings.Join(strings.Fields(string(contentOf(t, r, "dist/rollcall.yaml"))), " ")
	for target, name := range archiveNames {
		binary := "kubectl-rollcall"
		if target.os == "windows" {
			binary += ".exe"
		}
		want := map[string]string{"LICENSE": "-rw-r--r-- terms", binary: "-rwxr-xr-x kubectl-rollcall for " + target.String()}
		if got := archiveEntries(t, r, name); !maps.Equal(got, want) {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
		item := fmt.Sprintf(`os: %s arch: %s uri: "https://example.com/v1.2.3/%s" sha256: "%x" bin: %s`,
			target.os, target.arch, name, sha256.Sum256(contentOf(t, r, "dist/"+name)), binary)
		if !strings.Contains(krew, item) {
			t.Errorf("the manifest lacks %s:\n%s", item, krew)
		}
	}
}

func TestChecksumsCoverEveryFileAndRepeat(t *testing.T) {
	r, again := standInRelease(t), standInRelease(t)
	check(t, file{name: "dist/stale.zip"}.writeUnder(r.checkout))
	check(t, r.writeDist())
	check(t, again.writeDist())
	if _, err := os.Stat(filepath.Join(r.checkout, "dist", "stale.zip")); err == nil {
		t.Error("a file of an earlier release is left")
	}

	var want []string
	for _, name := range append(slices.Collect(maps.Values(archiveNames)), "rollcall.yaml", "rollcall-1.2.3.tgz", "install.yaml",
		"crds/kpt.dev_resourcegroups.yaml", "crds/rollcall.dev_healthrules.yaml", "crds/rollcall.dev_notifiers.yaml", "crds/rollcall.dev_resourcegrouphistories.yaml") {
		want = append(want, fmt.Sprintf("%x  %s\n", sha256.Sum256(contentOf(t, again, "dist/"+name)), name))
	}
	slices.Sort(want)
	if got := slices.Sorted(strings.Lines(string(contentOf(t, r, "dist/checksums.txt")))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheChartAndInstallYAMLRunTheChosenImage(t *testing.T) {
	digest := "sha256:" + strings.Repeat("0", 64)
	for typed, want := range map[string]struct{ image, repository, tag, digest string }{
		"":                                    {"rollcall:v1.2.3", "rollcall", "v1.2.3", ""},
		"example.com:5000/rollcall":           {"example.com:5000/rollcall:v1.2.3", "example.com:5000/rollcall", "v1.2.3", ""},
		"example.com/rollcall:edge":           {"example.com/rollcall:edge", "example.com/rollcall", "edge", ""},
		"example.com:5000/rollcall@" + digest: {"example.com:5000/rollcall@" + digest, "example.com:5000/rollcall", "", digest},
	} {
		r := standInRelease(t)
		r.image = typed
		check(t, r.writeDist())
		values := archiveEntries(t, r, "rollcall-1.2.3.tgz")["rollcall/values.yaml"]
		for key, value := range map[string]string{"repository": want.repository, "tag": want.tag, "digest": want.digest} {
			if !strings.Contains(values, "\n  "+key+`: "`+value+"\"\n") {
				t.Errorf("IMAGE=%s does not give the chart the %s %q", typed, key, value)
			}
		}
		if !bytes.Contains(contentOf(t, r, "dist/install.yaml"), []byte(`image: "`+want.image+"\"\n")) {
			t.Errorf("IMAGE=%s does not give install.yaml %s", typed, want.image)
		}
	}
}

func TestAFailureNamesItsCauseAndKeepsTheLastRelease(t *testing.T) {
	for want, spoil := range map[string]func(*release){
		`PLATFORMS: "linux" is not`: func(r *release) { r.platforms = "linux" },
		"IMAGE must be":             func(r *release) { r.image = "two words" },
		"DOWNLOAD_BASE must be":     func(r *release) { r.downloadBase = "example.com/files" },
		"does not compile": func(r *release) {
			r.compile = func(string, platform) ([]byte, error) { return nil, errors.New("does not compile") }
		},
	} {
		r := standInRelease(t)
		check(t, file{name: "dist/earlier.zip"}.writeUnder(r.checkout))
		spoil(&r)
		if err := r.writeDist(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
		contentOf(t, r, "dist/earlier.zip")
	}
}
