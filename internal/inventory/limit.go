package inventory

const errNamespaceFull = limitError("the sources in its namespace list too many members between them (--max-namespace-members)")

// PastLimit returns a record without its members, for which its namespace has no room.
func (i Inventory) PastLimit() Inventory { return i.failedToRead(errNamespaceFull) }
