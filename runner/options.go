package runner

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"rollcall.dev/rollcall/internal/exporter"
	"rollcall.dev/rollcall/internal/inventory"
	"rollcall.dev/rollcall/internal/ownerlabels"
	"rollcall.dev/rollcall/internal/podstate"
	"rollcall.dev/rollcall/internal/scope"
)

// addressOff turns a listener off.
const addressOff = "0"

type options struct {
	kubeconfig     string
	metricsAddr    string
	healthAddr     string
	leaderElection bool
	leaseNamespace string
	policy         scope.Policy
	mirrors        []*inventory.Source
	propagated     ownerlabels.Keys
	syncPeriod     time.Duration
	stuckAfter     time.Duration
	concurrency    int
	exporters      []string
	ocagentAddr    string
	// agentAskedFor is whether a flag names the exporters or the agent.
	agentAskedFor bool
	pprof         bool
	pprofPort     int
	verbosity     int
	printVersion  bool
}

// listFlags are the flags whose text is parsed after the command line.
type listFlags struct{ watchFilter, trusted, mirrors, propagated, exporters string }

func newFlagSet(o *options, lists *listFlags) *flag.FlagSet {
	flags := flag.NewFlagSet("rollcall", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "`path` of a kubeconfig; without it, $KUBECONFIG, ~/.kube/config or the pod's service account")
	flags.StringVar(&o.metricsAddr, "metrics-addr", ":8080", "`address` of the Prometheus endpoint /metrics; 0 turns it off")
	flags.StringVar(&o.healthAddr, "health-addr", ":8081", "`address` of the probes /healthz and /readyz; 0 turns them off")
	flags.BoolVar(&o.leaderElection, "enable-leader-election", false, "work only while holding a lease, so that several replicas can run")
	flags.StringVar(&o.leaseNamespace, "leader-elect-namespace", "", "`namespace` of the lease; without it, that of --namespace, else the pod's or the context's")
	flags.StringVar(&o.policy.Namespace, "namespace", "", "serve only the groups of this `namespace`, and look for no member outside it")
	flags.StringVar(&lists.watchFilter, "watch-filter", "", "serve only the groups that match this label `selector`, under a lease of its own")
	flags.StringVar(&lists.trusted, "trusted-namespaces", "", "`namespaces` whose groups may see other namespaces, separated by commas, or *; without it, all")
	flags.IntVar(&o.policy.MaxMembers, "max-namespace-members", scope.DefaultMaxMembers, "how many members the groups of one untrusted namespace may have between them; 0 for any number")
	flags.StringVar(&lists.mirrors, "mirror", "", "`tools` whose inventories get a group each, separated by commas: "+inventory.Names())
	flags.StringVar(&lists.propagated, "propagate-labels", "", "`keys` of labels, separated by commas, that mirrored groups take from their source or else its namespace, and that the info metric has")
	flags.DurationVar(&o.syncPeriod, "sync-period", time.Hour, "how often to compute every status again, as a safety net; 0 turns it off")
	flags.DurationVar(&o.stuckAfter, "stuck-after", podstate.DefaultStuckAfter, "how long trouble such as a crash loop may last before it is Failed")
	flags.IntVar(&o.concurrency, "concurrency", 4, "how many groups to work on at once")
	flags.StringVar(&lists.exporters, "metrics-exporters", exporter.DefaultNames, "`names` of the metric back ends, separated by commas: ocagent, prometheus, otlp")
	flags.StringVar(&o.ocagentAddr, "ocagent-addr", "localhost:55678", "`address` of the OpenCensus agent")
	flags.BoolVar(&o.pprof, "enable-pprof", false, "serve /debug/pprof on loopback")
	flags.IntVar(&o.pprofPort, "pprof-port", 6060, "`port` of /debug/pprof")
	flags.IntVar(&o.verbosity, "v", 0, "log `level`: 1 adds each watch and status write, 2 each retry")
	flags.BoolVar(&o.printVersion, "version", false, "print the version and exit")
	return flags
}

// parseOptions returns flag.ErrHelp after it has printed the help.
func parseOptions(args []string, help io.Writer) (options, error) {
	var o options
	var lists listFlags
	flags := newFlagSet(&o, &lists)
	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		printHelp(flags, help)
		return o, err
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q: write a switch as --flag or --flag=false", flags.Arg(0))
	}
	flags.Visit(func(given *flag.Flag) {
		switch given.Name {
		case "metrics-exporters", "ocagent-addr":
			o.agentAskedFor = true
		case "trusted-namespaces":
			// Given but empty, it trusts none: a template's empty list must not open everything.
			o.policy.Trusted = append([]string{}, strings.FieldsFunc(lists.trusted, isListSeparator)...)
		}
	})
	if err := o.parseLists(lists); err != nil {
		return o, err
	}
	return o, o.validate()
}

func isListSeparator(r rune) bool { return r == ',' || r == ' ' }

func printHelp(flags *flag.FlagSet, out io.Writer) {
	_, _ = fmt.Fprint(out, "Rollcall keeps the status of every ResourceGroup live.\n\nUsage:\n  rollcall [flags]\n\nFlags:\n")
	flags.SetOutput(out)
	flags.PrintDefaults()
}

func (o *options) parseLists(lists listFlags) (err error) {
	if o.exporters, err = exporter.ParseNames(lists.exporters); err != nil {
		return fmt.Errorf("--metrics-exporters: %w", err)
	}
	if o.mirrors, err = inventory.Select(strings.FieldsFunc(lists.mirrors, isListSeparator)); err != nil {
		return fmt.Errorf("--mirror: %w", err)
	}
	if strings.TrimSpace(lists.watchFilter) != "" {
		if o.policy.Filter, err = labels.Parse(lists.watchFilter); err != nil {
			return fmt.Errorf("--watch-filter must be a label selector such as shard=a: %w", err)
		}
	}
	if o.propagated, err = ownerlabels.Parse(strings.FieldsFunc(lists.propagated, isListSeparator)); err == nil && len(o.mirrors) > 0 {
		err = o.propagated.CheckCopying(o.policy.Filter)
	}
	if err != nil {
		return fmt.Errorf("--propagate-labels: %w", err)
	}
	return nil
}

func (o *options) validate() error {
	checks := []error{
		checkNamespace("--namespace", o.policy.Namespace),
		checkNamespace("--leader-elect-namespace", o.leaseNamespace),
		checkListener("--metrics-addr", o.metricsAddr),
		checkListener("--health-addr", o.healthAddr),
		checkAddress("--ocagent-addr", o.ocagentAddr, ""),
		check(o.stuckAfter >= time.Second, "--stuck-after must be 1s or more"),
		check(o.policy.MaxMembers >= 0, "--max-namespace-members must be 1 or more, or 0 for no limit"),
		check(o.concurrency >= 1, "--concurrency must be 1 or more"),
		check(o.syncPeriod == 0 || o.syncPeriod >= time.Second, "--sync-period must be 1s or more, or 0 to turn it off"),
		check(o.pprofPort >= 1 && o.pprofPort <= 65535, "--pprof-port must be from 1 to 65535"),
		check(o.verbosity >= 0, "-v must be 0 or more"),
	}
	for _, namespace := range o.policy.Trusted {
		if namespace != scope.AllNamespaces {
			checks = append(checks, checkNamespace("--trusted-namespaces", namespace))
		}
	}
	for _, source := range o.mirrors {
		checks = append(checks, check(!source.Forgeable || o.policy.Trusted != nil || o.policy.Namespace != "", "--mirror="+source.Name+
			" needs --trusted-namespaces or --namespace: whoever can create a Secret can forge a release, and so learn the state of any object"))
	}
	for _, err := range checks {
		if err != nil {
			return err
		}
	}
	return nil
}

func check(holds bool, complaint string) error {
	if holds {
		return nil
	}
	return errors.New(complaint)
}

func checkNamespace(name, value string) error {
	valid := value == "" || len(validation.IsDNS1123Label(value)) == 0
	return check(valid, fmt.Sprintf("%s: %q is not the name of a namespace", name, value))
}

func checkListener(name, value string) error {
	if value == addressOff {
		return nil
	}
	return checkAddress(name, value, ", or 0 to turn it off")
}

func checkAddress(name, value, alternative string) error {
	_, port, err := net.SplitHostPort(value)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	return check(err == nil, fmt.Sprintf("%s must be host:port%s, not %q", name, alternative, value))
}
