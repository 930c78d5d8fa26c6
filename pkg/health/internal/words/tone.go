package words

import (
	"slices"
	"strings"
)

// Tone is what a phrase says about an object's health. Of several words, the
// greatest tone is the phrase's: "UpgradeSucceededWithErrors" is Bad.
type Tone int

// The tones, from the weakest.
const (
	// Neutral says nothing that is known here.
	Neutral Tone = iota
	// Good says that something went well. It proves nothing: see IsGoal.
	Good
	// Paused says that it was told to rest.
	Paused
	// Busy says that work is under way.
	Busy
	// Lacking says that something good is not so, without saying whether it will be.
	Lacking
	// Bad says that something went wrong.
	Bad
)

// ToneOf returns the tone of a phrase.
func ToneOf(phrase string) Tone { return ToneOfWords(Split(phrase)) }

// ToneOfWords returns the tone of a phrase that is split already.
func ToneOfWords(words []string) Tone {
	tone, negated, negatedAt := Neutral, false, 0
	for i := 0; i < len(words); {
		next, length := toneAt(words[i:])
		switch {
		case negations[words[i]] && next == Neutral:
			negated, negatedAt = true, i
		case next == Neutral:
		case next == Bad && i-negatedAt > 2:
			// "NoSyncErrors" is good news, and "NoSuchHostError" is not.
			negated = false
		case negated:
			next, negated = negation[next], false
		}
		tone = max(tone, next)
		i += length
	}
	if tone == Bad && awaitsOrMends(words) || len(words) > 0 && !negations.HasAny(words) && namesWork(words, tone) {
		return Busy
	}
	return tone
}

var negation = map[Tone]Tone{Good: Lacking, Lacking: Good, Bad: Good}

// awaitsOrMends knows the phrases in which a bad word is what the work is about, as in
// "WaitingForCriticalPods", "RecoveringFromFailure" and "ReplacingFailedNodes", from "WaitingForPodsFailed".
func awaitsOrMends(words []string) bool {
	if n := len(words); n < 3 || n == 3 && mends[words[0]] {
		return mends[words[0]] && strings.HasSuffix(words[n-1], "s")
	}
	rest := words[2:]
	return words[0] == "recovering" && words[1] == "from" && !slices.Contains(rest, "failed") ||
		words[0] == "waiting" && words[1] == "for" && ToneOfWords(rest[1:]) != Bad && len(rest) > 1 && ToneOfWords(rest[:1]) == Bad
}

// toneAt reads the longest known run of words at the start of words, and says how many it took.
func toneAt(words []string) (tone Tone, length int) {
	tone, length = toneOfWord(words[0]), 1
	switch {
	case len(words) == 1:
	case words[1] == "down" && isParticiple(words[0]) && tone != Bad:
		return Busy, 2
	case words[1] == "free" && tone == Bad:
		return Good, 2
	}
	joined := append(make([]byte, 0, 64), words[0]...)
	for i, word := range words[1:min(len(words), 3)] {
		joined = append(joined, word...)
		if known, ok := lexicon[string(joined)]; ok {
			tone, length = known, i+2
		}
	}
	return tone, length
}

func toneOfWord(word string) Tone {
	if tone, ok := lexicon[word]; ok {
		return tone
	}
	for _, prefix := range [...]string{"un", "not", "dis", "in"} {
		if stem, ok := strings.CutPrefix(word, prefix); ok && lexicon[stem] == Good {
			return Lacking
		}
	}
	if strings.HasSuffix(word, "failed") || strings.HasSuffix(word, "error") {
		return Bad
	}
	return Neutral
}

// namesWork finds work under way in "Rebalancing", "ClusterUpgrade", "WarmingUp" and "UpgradeRunning".
func namesWork(words []string, tone Tone) bool {
	first, last := words[0], words[len(words)-1]
	if tone == Neutral {
		return isParticiple(first) || isParticiple(last) || changes.HasAny(words)
	}
	return tone == Good && (last == "up" && isParticiple(first) ||
		(first == "running" || last == "running" || last == "started") && changes.HasAny(words))
}

func isParticiple(word string) bool {
	return len(word) > 5 && strings.HasSuffix(word, "ing") && !nounsInIng[word]
}

// IsWork reports whether a word is known to name work that comes to an end.
func IsWork(word string) bool { return lexicon[word] == Busy }

// IsGoal reports whether words, as a whole, are a phase that says that an object works.
func IsGoal(words []string) bool { return goals[strings.Join(words, "")] }
