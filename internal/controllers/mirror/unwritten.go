package mirror

import "k8s.io/apimachinery/pkg/types"

// Unwritten returns the groups that are not as their source wants them because a write failed.
func (c *Controller) Unwritten() []types.NamespacedName {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.unwritten
}

func (c *Controller) publishUnwritten() {
	var keys []types.NamespacedName
	for key, a := range c.writer.attempts {
		if a.failing {
			keys = append(keys, key)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unwritten = keys
}
