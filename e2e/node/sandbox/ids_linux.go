package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// The machine's uids and gids that the sandbox's stand for. They lie above
// those that useradd and systemd hand out. Pods with runAsUser need more than one.
const (
	firstID = 1_900_000_000
	idCount = 65536
)

// Check says what the machine lacks.
func Check() error {
	var errs []error
	if os.Geteuid() != 0 {
		errs = append(errs, errors.New("a node needs root, to map its range of unprivileged uids"))
	}
	if limit, err := os.ReadFile("/proc/sys/user/max_user_namespaces"); err != nil || strings.TrimSpace(string(limit)) == "0" {
		errs = append(errs, errors.New("a node needs user namespaces, and user.max_user_namespaces allows none"))
	}
	for _, path := range []string{"/etc/passwd", "/etc/group", "/etc/subuid", "/etc/subgid"} {
		table, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
		if name := holderOfIDs(string(table)); name != "" {
			errs = append(errs, fmt.Errorf("a node needs the ids %d to %d for itself, and %s gives some to %s", firstID, firstID+idCount-1, path, name))
		}
	}
	return errors.Join(errs...)
}

// holderOfIDs returns who has one of our ids, in lines of NAME:PASSWORD:ID:... or NAME:FIRST:COUNT.
func holderOfIDs(table string) string {
	for line := range strings.Lines(table) {
		fields := strings.Split(strings.TrimSpace(line), ":")
		if len(fields) < 3 {
			continue
		}
		first, _ := strconv.ParseInt(fields[2], 10, 64)
		count := int64(1)
		if len(fields) == 3 {
			count = first
			first, _ = strconv.ParseInt(fields[1], 10, 64)
		}
		if first < firstID+idCount && first+count > firstID {
			return fields[0]
		}
	}
	return ""
}

// checkInside keeps a stage that was started by hand from changing the machine.
func checkInside() error {
	idMap, err := os.ReadFile("/proc/self/uid_map")
	if err != nil {
		return err
	}
	if strings.Join(strings.Fields(string(idMap)), " ") != fmt.Sprintf("0 %d %d", firstID, idCount) {
		return fmt.Errorf("%s is set outside the sandbox", stageVariable)
	}
	return nil
}
