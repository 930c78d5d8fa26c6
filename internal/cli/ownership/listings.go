package ownership

import (
	"cmp"
	"slices"
	"strings"

	"rollcall.dev/rollcall/internal/groupstatus"
	"rollcall.dev/rollcall/internal/inventory"
	kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"
)

// Listing is a group that lists an object. Its JSON form is part of the plugin's output.
type Listing struct {
	kpt.GroupRef
	// Member is the object, or the nearest of its owners, that the group lists.
	Member kpt.ObjectRef `json:"member"`
	// Status is that of the member.
	Status kpt.Status `json:"status"`
	// Owner is true if the member's own marks name this group.
	Owner bool `json:"owner"`
}

// Listings returns the groups that list any object of a lineage, owners first.
func (f Finder) Listings(lineage []Object, groups []*groupstatus.Group) []Listing {
	var listings []Listing
	for _, group := range groups {
		for _, object := range lineage {
			if status, listed := f.statusIn(group, object.ObjectRef); listed {
				listings = append(listings, Listing{GroupRef: group.Ref(), Member: object.ObjectRef, Status: status, Owner: object.ownedBy(group)})
				break
			}
		}
	}
	slices.SortStableFunc(listings, func(a, b Listing) int { return cmp.Compare(a.rank(), b.rank()) })
	return listings
}

func (l Listing) rank() int {
	if l.Owner {
		return 0
	}
	return 1
}

func (f Finder) statusIn(group *groupstatus.Group, id kpt.ObjectRef) (status kpt.Status, listed bool) {
	for _, entry := range group.Entries {
		if strings.TrimSpace(entry.Name) != id.Name {
			continue
		}
		if resolved, _ := f.resolve(entry.ObjectRef, group.Namespace); resolved != id {
			continue
		}
		if !group.Reading.UpToDate {
			return kpt.Unknown, true
		}
		return entry.Status, true
	}
	return "", false
}

// Inventory returns the id of the syncer's inventory that claims the object.
func (o Object) Inventory() string {
	return o.meta.Annotations[kpt.AnnotationOwningInventory]
}

func (o Object) ownedBy(group *groupstatus.Group) bool {
	if source := group.Reading.Source; source != nil && !source.IsSync() {
		return inventory.MarksOf(&o.meta).AppliedBy(source.ObjectRef)
	}
	return o.Inventory() != "" && o.Inventory() == group.Labels[kpt.LabelInventoryID]
}
