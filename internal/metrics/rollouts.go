package metrics

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	rollcall "rollcall.dev/rollcall/pkg/apis/rollcall/v1alpha1"
)

var (
	// Each group has these buckets, so they are few.
	rolloutBounds  = []float64{30, 120, 600, 1800}
	recoveryBounds = []float64{60, 600, 3600, 86400}

	rolloutOutcomes = [...]rollcall.Outcome{rollcall.OutcomeSucceeded, rollcall.OutcomeFailed, rollcall.OutcomeSuperseded}
)

// rolloutRow is replaced and never modified, so that a snapshot can keep it.
type rolloutRow struct {
	label                 string
	byOutcome             [len(rolloutOutcomes)]int64
	durations, recoveries *Distribution
}

func rolloutMetrics() []Metric {
	return []Metric{
		{
			Name: "rollcall_group_rollouts_total", Kind: Counter, Labels: []string{"outcome", "resourcegroup"},
			Help: "Rollouts that have ended, for each group with a history.",
			read: rolloutsByOutcome,
		},
		{
			Name: "rollcall_group_rollout_duration_seconds", Kind: Histogram, Labels: []string{"resourcegroup"},
			Help: "Time from the start of a rollout that succeeded until the group was Ready.",
			read: perHistory(func(row *rolloutRow) *Distribution { return row.durations }),
		},
		{
			Name: "rollcall_group_time_to_recover_seconds", Kind: Histogram, Labels: []string{"resourcegroup"},
			Help: "Time from a failed rollout or an outage until the group was Ready.",
			read: perHistory(func(row *rolloutRow) *Distribution { return row.recoveries }),
		},
	}
}

func rolloutsByOutcome(s *Snapshot, yield func(Series) bool) {
	for _, row := range s.rollouts {
		for i, count := range row.byOutcome {
			if !yield(Series{Labels: []string{string(rolloutOutcomes[i]), row.label}, Value: count}) {
				return
			}
		}
	}
}

func perHistory(value func(*rolloutRow) *Distribution) reader {
	return func(s *Snapshot, yield func(Series) bool) {
		for _, row := range s.rollouts {
			if !yield(Series{Labels: []string{row.label}, Distribution: value(row)}) {
				return
			}
		}
	}
}

// TrackRollouts starts a group's series at zero, so that their first increase shows in a rate.
func (s *Store) TrackRollouts(key types.NamespacedName) { s.changeRollouts(key, func(*rolloutRow) {}) }

// ObserveRollout counts a rollout that has ended.
func (s *Store) ObserveRollout(key types.NamespacedName, outcome rollcall.Outcome, took time.Duration) {
	s.changeRollouts(key, func(row *rolloutRow) {
		for i := range rolloutOutcomes {
			row.byOutcome[i] += int64(oneIf(rolloutOutcomes[i] == outcome))
		}
		if outcome == rollcall.OutcomeSucceeded {
			row.durations = row.durations.clone()
			row.durations.observe(took)
		}
	})
}

// ObserveRecovery records a time to recover.
func (s *Store) ObserveRecovery(key types.NamespacedName, took time.Duration) {
	s.changeRollouts(key, func(row *rolloutRow) {
		row.recoveries = row.recoveries.clone()
		row.recoveries.observe(took)
	})
}

// changeRollouts ignores a group that is not tracked, as SetGroup does.
func (s *Store) changeRollouts(key types.NamespacedName, change func(*rolloutRow)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, tracked := s.groups[key]; !tracked {
		return
	}
	before := s.rollouts[key]
	if before == nil {
		before = &rolloutRow{label: labelValue(key.String()), durations: new(newDistribution(rolloutBounds)), recoveries: new(newDistribution(recoveryBounds))}
	}
	row := *before
	change(&row)
	s.rollouts[key] = &row
}
