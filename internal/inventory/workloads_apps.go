package inventory

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

type appSet = sets.Set[types.NamespacedName]

// podLabel is one label of the pods in a namespace.
type podLabel struct{ namespace, key, value string }

// gathering sorts parts into apps: first workloads, then the Services that
// select them, then the Ingresses that route to those.
type gathering struct {
	taken   func(*Part) bool
	members map[types.NamespacedName]*appMembers
	byLabel map[podLabel][]*Part
	// services has the apps of every Service, which are none if it serves only what a tool lists.
	services map[types.NamespacedName]appSet
}

type appMembers struct {
	list memberList
	err  error
}

func gatherApps(parts []*Part, taken func(*Part) bool) []Inventory {
	g := gathering{
		taken: taken, members: map[types.NamespacedName]*appMembers{},
		byLabel: map[podLabel][]*Part{}, services: map[types.NamespacedName]appSet{},
	}
	var services, ingresses []*Part
	for _, part := range parts {
		switch {
		case part.is(serviceKind):
			services = append(services, part)
		case part.is(ingressKind):
			ingresses = append(ingresses, part)
		default:
			g.addWorkload(part)
		}
	}
	for _, service := range services {
		apps := g.appsOfService(service)
		g.services[types.NamespacedName{Namespace: service.Namespace, Name: service.Name}] = apps
		g.join(service, apps)
	}
	for _, ingress := range ingresses {
		g.join(ingress, g.appsOfIngress(ingress))
	}
	return g.inventories()
}

func (g *gathering) addWorkload(workload *Part) {
	for key, value := range workload.podLabels {
		label := podLabel{workload.Namespace, key, value}
		g.byLabel[label] = append(g.byLabel[label], workload)
	}
	if app := workload.app(); !g.taken(workload) {
		if g.members[app] == nil {
			g.members[app] = &appMembers{}
		}
		g.join(workload, sets.New(app))
	}
}

// join adds a part to those of the apps that have a workload.
func (g *gathering) join(part *Part, apps appSet) {
	if g.taken(part) {
		return
	}
	for app := range apps {
		if members := g.members[app]; members != nil && members.err == nil {
			members.err = members.list.add(part.ObjectRef)
		}
	}
}

// appsOfService gives a Service that selects no workload to the app that it is
// labelled with, or its namespace's: a mistyped selector must show somewhere.
func (g *gathering) appsOfService(service *Part) appSet {
	apps, selected := appSet{}, g.selectedBy(service)
	for _, workload := range selected {
		if !g.taken(workload) {
			apps.Insert(workload.app())
		}
	}
	if len(selected) == 0 && (len(service.selector) > 0 || service.instance != "") {
		apps.Insert(service.app())
	}
	return apps
}

func (g *gathering) selectedBy(service *Part) (selected []*Part) {
	var fewest []*Part
	for key, value := range service.selector {
		labelled := g.byLabel[podLabel{service.Namespace, key, value}]
		if len(labelled) == 0 {
			return nil
		}
		if fewest == nil || len(labelled) < len(fewest) {
			fewest = labelled
		}
	}
	selector := labels.ValidatedSetSelector(service.selector)
	for _, workload := range fewest {
		if selector.Matches(labels.Set(workload.podLabels)) {
			selected = append(selected, workload)
		}
	}
	return selected
}

// appsOfIngress treats an Ingress without any backend as appsOfService does a Service.
func (g *gathering) appsOfIngress(ingress *Part) appSet {
	apps, routed := appSet{}, false
	for _, name := range ingress.backends {
		if served, found := g.services[types.NamespacedName{Namespace: ingress.Namespace, Name: name}]; found {
			apps, routed = apps.Union(served), true
		}
	}
	if !routed {
		apps.Insert(ingress.app())
	}
	return apps
}

func (g *gathering) inventories() []Inventory {
	inventories := make([]Inventory, 0, len(g.members))
	for app, members := range g.members {
		read := Inventory{Key: app, SourceStatus: applied}
		if members.err != nil {
			inventories = append(inventories, read.failedToRead(members.err))
		} else {
			inventories = append(inventories, read.withMembers(&members.list))
		}
	}
	return inventories
}
