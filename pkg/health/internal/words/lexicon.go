package words

// goals are the phases that, said alone, mean that an object works or has done its work.
var goals = SetOf(`
	active applied attached available bound complete completed compliant connected deployed done enabled established
	finished green healthy idle insync installed normal ok online operational pass passed programmed provisioned ready
	reconciled running serving stable succeeded success successful synced synchronized up uptodate valid`)

// vocabulary has the other words by their tone. A run of up to three words is found with its words joined.
var vocabulary = map[Tone]string{
	// These are good news, but prove nothing.
	Good: `
		accepted admitted allocated approved asexpected authorized bootstrapped configured created current initialized
		launched listening loaded managing passing present promoted reachable registered resolved started streaming
		successfully updated upgraded validated verified watching working`,

	Paused: `cordoned disabled halted hibernated paused scaledtozero shutdown stopped suspended`,

	// Any other word in -ing is Busy too, but only where no known word is beside it.
	Busy: `
		applying awaiting bootstrapping building configuring connecting creating deleting deploying draining init
		initialising initializing inprogress installing issuing migrating modifying pending preparing processing
		progressing promoting provisioning queued reconciling recovering resizing restarting restoring retrying rolling
		scaling starting stopping submitted syncing synchronizing terminating updating upgrading validating wait waiting`,

	Lacking: `
		blocked deleted doesnotexist drifted incomplete insufficient mismatch missing needed needs notfound orange
		outdated outofdate outofsync partial partially required requires stale terminated unknown unschedulable
		unscheduled yellow`,

	//nolint:misspell // Compounds are listed without their spaces.
	Bad: `
		abort aborted backoff bad broken canceled cancelled cannot conflict conflicted conflicting conflicts corrupted couldnot
		crashed crashloop crashloopbackoff critical dead degraded denied down err error errored errors exceeded
		exception exhausted expired fail failed failing failure failures fatal faulted forbidden gaveup incompatible
		invalid irreconcilable lost misconfigured noncompliant notallowed notpermitted notsupported offline oomkilled red
		refused rejected rolledback stalled stuck terminal timedout timeout unable unauthorized unhealthy unreachable
		unrecoverable unsuccessful unsupported warn warning`,
}

var (
	negations = SetOf("no non not never without")
	mends     = SetOf("remediating repairing replacing resolving")

	// changes name work under way, in a phrase that does not say how it went.
	changes = SetOf(`backup bootstrap create delete deploy failover initialization install maintenance migration new
		progress reconcile reconciliation recovery restart restore retry rollback rollout scale scheduled setup
		switchover update upgrade workflow`)

	nounsInIng = SetOf("billing binding logging mapping monitoring networking nothing routing setting string tracing")

	lexicon = index()
)

func index() map[string]Tone {
	// These have a word that would mislead alone.
	lexicon := map[string]Tone{
		"scaleddown": Paused, "scaledown": Busy, "scaleup": Busy, "cooldown": Busy, "teardown": Busy, "failingover": Busy,
		"errorbudget": Neutral, "failuredomain": Neutral, "failuredomains": Neutral, "redhat": Neutral,
	}
	for word := range goals {
		lexicon[word] = Good
	}
	for tone, list := range vocabulary {
		for word := range SetOf(list) {
			lexicon[word] = tone
		}
	}
	return lexicon
}
