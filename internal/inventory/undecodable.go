package inventory

// ReadInPart returns what a record says if only a part of its object could be decoded.
// One that names no inventory stays as it is, and so does a Part, which answers for itself as a member.
func (i Inventory) ReadInPart(lacks error) Inventory {
	if i.Key.Name == "" || i.Part != nil {
		return i
	}
	return i.failedToRead(lacks)
}
