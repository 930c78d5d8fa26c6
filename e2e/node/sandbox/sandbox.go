// Package sandbox runs this program again, as the root of new user, mount, pid,
// net, ipc and uts namespaces. To the machine that is an unprivileged user. The
// sandbox has no route out, sees cgroups read-only, and keeps its files in
// memory, so nothing but its logs outlives it. It ends when the program in it
// does, or when the process that started it does, however that ends.
package sandbox

import (
	"errors"
	"os"
)

const (
	// Home holds the files that were given to the sandbox, and is its working directory.
	Home = "/var/lib/sandbox"
	// Bin is the sandbox's whole PATH, so that it can depend on no program of the machine.
	Bin = Home + "/bin"
	// Hostname is the sandbox's host name.
	Hostname = "node1"

	logsVariable = "SANDBOX_LOGS"
)

// ErrFailed means that the sandbox ended with an error, which it has printed.
var ErrFailed = errors.New("the sandbox failed")

// Files maps paths under Home to the files or directories to copy there.
type Files map[string]string

// Logs returns, inside the sandbox, the one directory that outlives it.
func Logs() string { return os.Getenv(logsVariable) }
