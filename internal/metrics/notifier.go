package metrics

import "time"

// Notifier is how sending goes for one Notifier.
type Notifier struct {
	// Failing is the reason that holds outcomes back, and LastError that of the latest error. Either may be empty.
	Failing, LastError string
	LastErrorAt        time.Time
}

// NotificationResult is how an attempt to send ended.
type NotificationResult int

// A failed attempt is made again, and a dropped outcome is given up.
const (
	NotificationSent NotificationResult = iota
	NotificationFailed
	NotificationDropped
)

var notificationResults = [...]string{"sent", "failed", "dropped"}

type notifierRow struct {
	Notifier
	results [len(notificationResults)]int64
}

// SetNotifier starts or changes a Notifier's series.
func (s *Store) SetNotifier(name string, n Notifier) {
	s.changeNotifier(name, func(row *notifierRow) { row.Notifier = n })
}

// CountNotification counts an attempt.
func (s *Store) CountNotification(name string, result NotificationResult) {
	s.changeNotifier(name, func(row *notifierRow) { row.results[result]++ })
}

// DeleteNotifier ends a Notifier's series.
func (s *Store) DeleteNotifier(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.notifiers, name)
}

func (s *Store) changeNotifier(name string, change func(*notifierRow)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	row := s.notifiers[name]
	change(&row)
	s.notifiers[name] = row
}

func notifierMetrics() []Metric {
	return []Metric{
		{
			Name: "rollcall_notifier_failing", Kind: Gauge, Labels: []string{"notifier", "reason"},
			Help: "1 for each Notifier whose outcomes an error holds back. The series ends when sending works.",
			read: perNotifierReason(func(n Notifier) (string, int64) { return n.Failing, 1 }),
		},
		{
			Name: "rollcall_notifier_last_error_timestamp_seconds", Kind: Gauge, Labels: []string{"notifier", "reason"},
			Help: "Unix time of a Notifier's last error.",
			read: perNotifierReason(func(n Notifier) (string, int64) { return n.LastError, n.LastErrorAt.Unix() }),
		},
		{
			Name: "rollcall_notifications_total", Kind: Counter, Labels: []string{"notifier", "result"},
			Help: "Attempts to send an outcome: sent, failed and to be retried, or dropped.",
			read: notifications,
		},
	}
}

func perNotifierReason(read func(Notifier) (reason string, value int64)) reader {
	return func(s *Snapshot, yield func(Series) bool) {
		for name, row := range s.notifiers {
			if reason, value := read(row.Notifier); reason != "" && !yield(Series{Labels: []string{labelValue(name), reason}, Value: value}) {
				return
			}
		}
	}
}

func notifications(s *Snapshot, yield func(Series) bool) {
	for name, row := range s.notifiers {
		for result, count := range row.results {
			if !yield(Series{Labels: []string{labelValue(name), notificationResults[result]}, Value: count}) {
				return
			}
		}
	}
}
