package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"rollcall.dev/rollcall/e2e/node/cluster"
	"rollcall.dev/rollcall/e2e/node/sandbox"
	"rollcall.dev/rollcall/e2e/tools"
)

// launch gathers what the node needs, and runs this program again in the sandbox.
func launch() error {
	if err := sandbox.Check(); err != nil {
		return err
	}
	files, err := cluster.Programs()
	if err != nil {
		return err
	}
	if err := addProduct(files); err != nil {
		return err
	}
	logs, err := sandbox.NewLogs("rollcall-drills-")
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	fmt.Println("Starting a node. Logs are in", logs)
	err = sandbox.Run(ctx, files, logs)
	fmt.Println("The node is down. Logs are in", logs)
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

// addProduct builds the image and the plugin, and adds them and the chart to the files.
func addProduct(files sandbox.Files) error {
	root, err := tools.Root()
	if err != nil {
		return err
	}
	build := exec.Command("make", "--no-print-directory", "-C", root, "image", "PLATFORMS=linux/"+runtime.GOARCH, "PUSH=")
	build.Stdout, build.Stderr = os.Stdout, os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("make image: %w", err)
	}
	files[imageArchive] = filepath.Join(root, "bin", imageArchive)
	files[chart] = filepath.Join(root, "charts", "rollcall")
	files["bin/kubectl-rollcall"], err = tools.Plugin()
	return err
}
