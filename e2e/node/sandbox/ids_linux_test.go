package sandbox

import "testing"

func TestHolderOfIDs(t *testing.T) {
	for table, want := range map[string]string{
		"root:x:0:0:root:/root:/bin/sh\n# a comment\n": "",
		"root:x:0:\nstaff:x:1900065535:ann\n":          "staff",
		"ann:x:1900065536:100::/home/ann:/bin/sh":      "",
		"ann:100000:65536\nbob:1899999999:2\n":         "bob",
		"ann:1899999999:1\n":                           "",
	} {
		if got := holderOfIDs(table); got != want {
			t.Errorf("%q: got %q, want %q", table, got, want)
		}
	}
}

func TestThisProcessIsNotTakenForTheSandbox(t *testing.T) {
	t.Setenv(stageVariable, stageInside)
	if _, err := Enter(); err == nil {
		t.Error("the variable alone was enough")
	}
}
