package groupstatus

import kpt "rollcall.dev/rollcall/pkg/apis/kpt/v1alpha1"

const (
	maxLinks    = 10
	maxURLBytes = 2048
)

// About is what a group's owners say of it. Its JSON form is part of the plugin's output.
type About struct {
	Description string     `json:"description,omitempty"`
	Links       []kpt.Link `json:"links,omitempty"`
	// Labels holds only those that ShowLabels was given.
	Labels map[string]string `json:"labels,omitempty"`
}

func aboutOf(group *kpt.ResourceGroup) (about About) {
	descriptor := group.Spec.Descriptor
	if descriptor == nil {
		return about
	}
	about.Description = Message(descriptor.Description)
	for _, link := range descriptor.Links[:min(len(descriptor.Links), maxLinks)] {
		about.Links = append(about.Links, kpt.Link{Description: Reason(link.Description), URL: plainText(link.URL, maxURLBytes)})
	}
	return about
}

// ShowLabels gives each node of a tree those of its group's labels that have one of the keys.
func (n *Node) ShowLabels(keys []string) {
	if len(keys) == 0 {
		return
	}
	n.Walk(func(node *Node) {
		if node.Group == nil {
			return
		}
		node.Labels = map[string]string{}
		for _, key := range keys {
			if value, has := node.Group.Labels[key]; has {
				node.Labels[key] = value
			}
		}
	})
}
