package tools

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// fromDebian unpacks a package into the cache. It needs no root, and neither
// changes the system nor starts the package's services.
func (t Tool) fromDebian() (string, error) {
	if path, err := exec.LookPath(t.Name); err == nil {
		return path, nil
	}
	dir, err := installOnce(t.Name+"-debian", t.unpackDebian)
	if err != nil {
		return "", fmt.Errorf("put it on PATH, since apt-get could not fetch it: %w", err)
	}
	return filepath.Join(dir, t.Name), nil
}

func (t Tool) unpackDebian(dir string) error {
	return withPackageLists(dir, func(scratch string) error {
		var errs []error
		for _, name := range t.debian {
			err := unpack(scratch, scratch, name)
			if err == nil {
				return os.Rename(filepath.Join(scratch, "usr", "bin", t.Name), filepath.Join(dir, t.Name))
			}
			errs = append(errs, err)
		}
		return errors.Join(errs...)
	})
}

// DebianPrograms unpacks packages into the cache, and returns the paths of the
// named programs in them. It ignores copies on PATH, which may not suit each other.
func DebianPrograms(packages []string, programs ...string) ([]string, error) {
	dir, err := installOnce(strings.Join(packages, "+")+"-debian", func(dir string) error {
		return withPackageLists(dir, func(scratch string) error { return unpack(scratch, dir, packages...) })
	})
	if err != nil {
		return nil, fmt.Errorf("getting Debian's %s: %w", strings.Join(packages, ", "), err)
	}
	var paths []string
	for _, program := range programs {
		path, err := findProgram(dir, program)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// findProgram looks wherever a release of Debian keeps programs.
func findProgram(root, name string) (string, error) {
	for _, dir := range []string{"usr/bin", "usr/sbin", "bin", "usr/lib/cni", "usr/libexec/cni"} {
		if path, err := exec.LookPath(filepath.Join(root, dir, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("the packages in %s hold no %s", root, name)
}

// withPackageLists calls use with a directory under dir that holds fresh
// package lists, and removes it afterwards.
func withPackageLists(dir string, use func(scratch string) error) error {
	scratch := filepath.Join(dir, "scratch")
	if err := os.MkdirAll(filepath.Join(scratch, "partial"), 0o750); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := aptGet(scratch, "update"); err != nil {
		return err
	}
	return use(scratch)
}

// unpack downloads packages to scratch, and extracts them to dir.
func unpack(scratch, dir string, packages ...string) error {
	if err := aptGet(scratch, append([]string{"download"}, packages...)...); err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(scratch, "*.deb"))
	if err != nil || len(files) != len(packages) {
		return fmt.Errorf("apt-get left %q for the packages %q", files, packages)
	}
	for _, file := range files {
		if err := run(exec.Command("dpkg-deb", "--extract", file, dir)); err != nil {
			return err
		}
	}
	return nil
}

// aptGet keeps its package lists and downloads in dir.
func aptGet(dir string, args ...string) error {
	cmd := exec.Command("apt-get", append([]string{"-o", "Dir::State::Lists=" + dir, "-o", "Dir::Cache=" + dir}, args...)...)
	cmd.Dir = dir
	return run(cmd)
}
