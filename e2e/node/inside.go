package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"rollcall.dev/rollcall/e2e/node/cluster"
	"rollcall.dev/rollcall/e2e/node/drills"
	"rollcall.dev/rollcall/e2e/node/sandbox"
)

// play runs in the sandbox, whose end takes the cluster down.
func (p plan) play(ctx context.Context) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	// A server's end explains whatever failed after it.
	defer func() { err = cmp.Or(context.Cause(ctx), err) }()
	if err := cluster.Start(ctx, fail); err != nil {
		return err
	}
	if !p.gates[0].NeedsNothing {
		fmt.Println("Installing the image from the chart.")
		defer func() { err = errors.Join(err, cluster.SaveRollcallLog(ctx)) }()
		if err := cluster.InstallRollcall(ctx, imageArchive, chart); err != nil {
			return err
		}
	}
	if len(p.drills) > 0 {
		err = p.score(ctx)
	}
	if p.commitStatuses && ctx.Err() == nil {
		err = errors.Join(err, drills.PlayCommitStatuses(ctx, sandbox.Logs(), os.Stdout))
	}
	return err
}

func (p plan) score(ctx context.Context) error {
	scores, err := p.playGates(ctx)
	fmt.Println()
	for _, score := range scores {
		fmt.Println(score)
	}
	if err == nil && scores[0].Wrong() > 0 {
		return fmt.Errorf("%s got %d wrong", p.gates[0].Name, scores[0].Wrong())
	}
	return err
}

func (p plan) playGates(ctx context.Context) (scores []drills.Score, err error) {
	for i, gate := range p.gates {
		if i > 0 {
			if err := drills.Clear(ctx, p.drills); err != nil {
				return scores, err
			}
		}
		score, err := gate.Play(ctx, p.drills, sandbox.Logs(), os.Stdout)
		if err != nil {
			return scores, err
		}
		scores = append(scores, score)
	}
	return scores, nil
}
