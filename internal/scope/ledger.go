package scope

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Claim is an object's request for room in its namespace.
type Claim struct {
	Cost int
	// Spare puts it in a second account of the same size, so that it takes no room from those that matter more.
	Spare bool
	// The lower Rank comes first, then the older, and then the first by name.
	Rank    int
	Created time.Time
}

// Ledger shares each namespace's limit among objects. One that has room keeps it until it
// goes or outgrows it, whatever else comes. It is not safe for concurrent use.
type Ledger struct {
	limit    func(namespace string) int
	accounts map[accountID]*account
	// arriving has the costs of objects that were read, and not yet stored.
	arriving map[accountID]*costs
}

type accountID struct {
	namespace string
	spare     bool
}

type account struct {
	granted costs
	// None of the waiting fits.
	waiting map[string]Claim
}

// costs are those of some objects of one namespace.
type costs struct {
	byName map[string]int
	total  int
}

func (c *costs) remove(name string) {
	c.total -= c.byName[name]
	delete(c.byName, name)
}

func (c *costs) addWithin(limit int, name string, cost int) (added bool) {
	if added = c.total+cost <= limit; added {
		c.byName[name], c.total = cost, c.total+cost
	}
	return added
}

// NewLedger takes the limit of each namespace, which is 0 for none.
func NewLedger(limit func(namespace string) int) *Ledger {
	return &Ledger{limit: limit, accounts: map[accountID]*account{}, arriving: map[accountID]*costs{}}
}

// Arrive reports whether an object that was just read may stay in memory until it is
// stored. A list is stored only when it has ended, so this is what bounds it.
func (l *Ledger) Arrive(key types.NamespacedName, claim Claim) bool {
	limit, id := l.limit(key.Namespace), accountID{key.Namespace, claim.Spare}
	if limit == 0 {
		return true
	}
	if l.arriving[id] == nil {
		l.arriving[id] = &costs{byName: map[string]int{}}
	}
	l.arriving[id].remove(key.Name)
	return l.arriving[id].addWithin(limit, key.Name, claim.Cost)
}

// Refused reports whether an object waits for room.
func (l *Ledger) Refused(key types.NamespacedName) bool {
	return slices.ContainsFunc(accountsOf(key), func(id accountID) bool {
		if l.accounts[id] == nil {
			return false
		}
		_, waits := l.accounts[id].waiting[key.Name]
		return waits
	})
}

func accountsOf(key types.NamespacedName) []accountID {
	return []accountID{{key.Namespace, false}, {key.Namespace, true}}
}

// Set stores an object's claim, or with nil its removal. It returns the others that now have room.
func (l *Ledger) Set(key types.NamespacedName, claim *Claim) (admitted []types.NamespacedName) {
	if l.limit(key.Namespace) == 0 {
		return nil
	}
	for _, id := range accountsOf(key) {
		if arriving := l.arriving[id]; arriving != nil {
			if arriving.remove(key.Name); len(arriving.byName) == 0 {
				delete(l.arriving, id)
			}
		}
		a := l.account(id)
		before := a.granted.total
		a.granted.remove(key.Name)
		delete(a.waiting, key.Name)
		if claim != nil && claim.Spare == id.spare {
			l.add(key, *claim)
		}
		if a.granted.total < before {
			admitted = append(admitted, l.admit(id)...)
		}
		if len(a.granted.byName)+len(a.waiting) == 0 {
			delete(l.accounts, id)
		}
	}
	return admitted
}

// Replace stores all claims anew. Those that had room, and have not grown, come first.
func (l *Ledger) Replace(claims map[types.NamespacedName]Claim) {
	old := l.accounts
	l.accounts, l.arriving = map[accountID]*account{}, map[accountID]*costs{}
	for key, claim := range claims {
		id := accountID{key.Namespace, claim.Spare}
		switch {
		case l.limit(key.Namespace) == 0:
		case old[id] != nil && old[id].granted.byName[key.Name] >= max(claim.Cost, 1):
			l.add(key, claim)
		default:
			l.account(id).waiting[key.Name] = claim
		}
	}
	for id := range l.accounts {
		l.admit(id)
	}
}

func (l *Ledger) account(id accountID) *account {
	if l.accounts[id] == nil {
		l.accounts[id] = &account{granted: costs{byName: map[string]int{}}, waiting: map[string]Claim{}}
	}
	return l.accounts[id]
}

func (l *Ledger) add(key types.NamespacedName, claim Claim) {
	if a := l.account(accountID{key.Namespace, claim.Spare}); !a.granted.addWithin(l.limit(key.Namespace), key.Name, claim.Cost) {
		a.waiting[key.Name] = claim
	}
}

// admit gives room to each waiting claim that fits, in their order.
func (l *Ledger) admit(id accountID) (admitted []types.NamespacedName) {
	a, limit := l.accounts[id], l.limit(id.namespace)
	for _, name := range slices.SortedFunc(maps.Keys(a.waiting), func(first, second string) int {
		one, other := a.waiting[first], a.waiting[second]
		return cmp.Or(one.Rank-other.Rank, one.Created.Compare(other.Created), cmp.Compare(first, second))
	}) {
		if a.granted.addWithin(limit, name, a.waiting[name].Cost) {
			delete(a.waiting, name)
			admitted = append(admitted, types.NamespacedName{Namespace: id.namespace, Name: name})
		}
	}
	return admitted
}
