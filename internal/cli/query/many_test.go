package query

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// putMany stores groups whose names come from a format and their number.
func (s *server) putMany(format string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf(format, i))
		s.put(names[i])
	}
	return names
}

// unless lets the calls that match pass.
func (f fault) unless(allowed func(call) bool) fault {
	return func(c call) (*http.Response, error) {
		if allowed(c) {
			return nil, nil
		}
		return f(c)
	}
}

func TestManySubgroupsShareRequests(t *testing.T) {
	const together, apart, count = "child-%d", "team-%d/child", 200
	forbidden := refuse(http.StatusForbidden)
	for name, c := range map[string]struct {
		format string
		fault  fault
		// gets are those of a Read, and watches those that a Follow keeps open.
		gets, watches, denied int
	}{
		"in one namespace":   {format: together, gets: 1, watches: 2},
		"in many namespaces": {format: apart, gets: 1, watches: 2},
		"with rights to names alone": {
			format: together, fault: forbidden.unless(func(c call) bool { return c.name != "" }), gets: count + 2, watches: count + 2,
		},
		"with the right to list the namespace, but to watch only names": {
			format: together, fault: forbidden.on("watch").unless(func(c call) bool { return c.name != "" }), gets: 1, watches: count + 2,
		},
		"with rights in some namespaces": {
			format: apart, fault: forbidden.unless(func(c call) bool { return c.namespace != "" && c.namespace != "team-7" }), gets: count + 2, watches: count + 1, denied: 1,
		},
	} {
		bubble(t, name, func(t *testing.T, s *server) {
			s.pageSize = 500
			children := s.putMany(c.format, count)
			s.put("parent", append(children, "absent")...)
			s.put("unrelated")
			s.inject(c.fault)

			read, err := s.client.Read(t.Context(), named("parent"))
			if got := describe(read); err != nil || strings.Count(got, "@") != 1+count-c.denied || strings.Count(got, ":denied") != c.denied || !strings.Contains(got, "absent:absent") {
				t.Fatalf("read %s with error %v", got, err)
			}
			if gets, lists := len(s.received("get")), len(s.received("list")); gets != c.gets || lists > 2 {
				t.Errorf("made %d gets and %d lists, want %d and at most 2", gets, lists, c.gets)
			}

			f := follow(t, s, named("parent"))
			views := f.during(5 * time.Second)
			if open := len(strings.Split(s.watched(), " ")); describe(f.last) != describe(read) || open != c.watches || f.last.Ordered {
				t.Errorf("%d watches, want %d, gave %s", open, c.watches, describe(f.last))
			}
			if slices.ContainsFunc(views, func(view string) bool { return strings.Contains(view, "trouble") }) {
				t.Error("a refusal of a wide request was trouble")
			}
			s.put("unrelated")
			f.expectWithin(time.Second)
			s.delete(children[0])
			if f.during(time.Second); f.last.Index[ref(children[0])].Group != nil {
				t.Error("a deletion went unseen")
			}
		})
	}
}

func TestAGapInASharedWatchTroublesTheView(t *testing.T) {
	bubble(t, "even if it is a refusal", func(t *testing.T, s *server) {
		s.put("parent", s.putMany("child-%d", manyInNamespace)...)
		f := follow(t, s, named("parent"))
		f.during(time.Second)
		whole := describe(f.last)
		s.inject(refuse(http.StatusForbidden).unless(func(c call) bool { return c.name != "" }).once())
		s.cut()
		f.expectWithin(time.Minute, whole+" trouble", whole)
	})
}

func TestTheGroupsInAllViewsGrowAsTheChangesDo(t *testing.T) {
	for _, count := range []int{100, 1000} {
		bubble(t, strconv.Itoa(count), func(t *testing.T, s *server) {
			s.pageSize = 500
			names := s.putMany("group-%d", count)
			views := s.client.Follow(t.Context(), Selection{Namespace: "shop"})
			<-views
			go func() {
				for _, name := range names {
					time.Sleep(50 * time.Millisecond)
					s.put(name) // A new spec,
					s.put(name) // and its status.
				}
			}()
			judged := 0
			for view := range views {
				if judged += len(view.Index); view.Index[ref(names[count-1])].Group.ResourceVersion == strconv.Itoa(3*count) {
					break
				}
			}
			// Each group's turn takes 50 ms, and has two views.
			if judged > 110*count {
				t.Errorf("the views hold %d groups", judged)
			}
		})
	}
}

func TestNoVersionOfAGroupIsSkippedAmongMany(t *testing.T) {
	bubble(t, "and an ordered view is one moment", func(t *testing.T, s *server) {
		const count, changes = 100, 500
		names, random := s.putMany("group-%d", count), rand.New(rand.NewPCG(1, 2))
		views := s.client.Follow(t.Context(), Selection{Namespace: "shop"})
		last := <-views
		due := map[kpt.GroupRef][]int{}
		for i := range changes {
			name := names[random.IntN(count)]
			s.put(name)
			due[ref(name)] = append(due[ref(name)], count+i+1)
		}
		for seen, newest := 0, count; seen < changes; {
			view := <-views
			for id, lookup := range view.Index {
				if lookup == last.Index[id] {
					continue
				}
				if got := lookup.Group.ResourceVersion; got != strconv.Itoa(due[id][0]) {
					t.Fatalf("%s is at version %s, want %d", id.Name, got, due[id][0])
				}
				seen, newest, due[id] = seen+1, max(newest, due[id][0]), due[id][1:]
			}
			if last = view; view.Ordered && newest != count+seen {
				t.Fatalf("an ordered view has version %d, but only %d changes", newest, seen)
			}
		}
		if !last.Ordered {
			t.Error("the last view is not ordered")
		}
	})
}

func TestAGapAmongManyChangesIsInAView(t *testing.T) {
	bubble(t, "and nothing older follows the new list", func(t *testing.T, s *server) {
		s.pageSize = 5000
		names := s.putMany("group-%d", 2000)
		f := follow(t, s, Selection{Namespace: "shop"})
		f.during(time.Millisecond)
		for range 3 {
			s.put(names[0])
		}
		s.inject(refuse(http.StatusGone).on("watch").once())
		s.cut()
		synctest.Wait()
		s.put(names[0])
		if views := f.during(5 * time.Second); !slices.ContainsFunc(views, func(view string) bool { return strings.HasSuffix(view, " trouble") }) {
			t.Error("no view has trouble")
		}
		if got := f.last.Index[ref(names[0])].Group.ResourceVersion; got != "2004" || f.last.Trouble != nil {
			t.Errorf("it ends at version %s, with trouble %v", got, f.last.Trouble)
		}
	})
}
