package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The names under which the API server serves Notifiers.
const (
	NotifierKind     = "Notifier"
	NotifierResource = "notifiers"
)

// AnnotationRepository names the repository of a group's commits. It
// counts only if the Notifier allows that repository.
const AnnotationRepository = "rollcall.dev/repository"

// Notifier sends the outcomes of groups to a Git server or a webhook.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Provider",type=string,JSONPath=`.spec.commitStatus.provider`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Last Error",type=date,JSONPath=`.status.lastError.time`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.lastError.message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Notifier struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec says what to send, and where.
	Spec NotifierSpec `json:"spec"`
	// Status says whether sending works.
	// +optional
	Status NotifierStatus `json:"status,omitzero"`
}

// NotifierList is a list of Notifiers.
//
// +kubebuilder:object:root=true
type NotifierList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Notifier `json:"items"`
}

// NotifierSpec selects groups and outcomes, and names one receiver.
//
// +kubebuilder:validation:XValidation:rule="has(self.commitStatus) != has(self.webhook)",message="set exactly one of commitStatus and webhook"
type NotifierSpec struct {
	// Namespaces are those whose groups are selected. Without it, all are.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`
	// +listType=set
	Namespaces []string `json:"namespaces,omitempty"`
	// Selector selects groups by their labels. Without it, all are.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// Outcomes are those to send. Without it, a webhook gets all, and a commit those of rollouts.
	// +kubebuilder:validation:MinItems=1
	// +listType=set
	Outcomes []NotifiedOutcome `json:"outcomes,omitempty"`
	// CommitStatus sends each outcome as a status of the commit that was deployed.
	CommitStatus *CommitStatusReceiver `json:"commitStatus,omitempty"`
	// Webhook sends each outcome as JSON.
	Webhook *WebhookReceiver `json:"webhook,omitempty"`
	// CABundle holds, as PEM, the only authorities to trust for the receiver's certificate.
	// +kubebuilder:validation:MaxLength=65536
	CABundle string `json:"caBundle,omitempty"`
}

// NotifiedOutcome is a step in a group's history.
//
// +kubebuilder:validation:Enum=InProgress;Succeeded;Failed;Superseded;Outage;Recovered
type NotifiedOutcome string

// A rollout is InProgress, and then Succeeded, Failed or Superseded. Between
// rollouts, an Outage is followed by Recovered.
const (
	NotifyInProgress NotifiedOutcome = "InProgress"
	NotifySucceeded  NotifiedOutcome = "Succeeded"
	NotifyFailed     NotifiedOutcome = "Failed"
	NotifySuperseded NotifiedOutcome = "Superseded"
	NotifyOutage     NotifiedOutcome = "Outage"
	NotifyRecovered  NotifiedOutcome = "Recovered"
)

// GitProvider is the API that a Git server speaks.
//
// +kubebuilder:validation:Enum=GitHub;Gitea;GitLab
type GitProvider string

// The APIs for commit statuses.
const (
	GitHub GitProvider = "GitHub"
	Gitea  GitProvider = "Gitea"
	GitLab GitProvider = "GitLab"
)

// CommitStatusReceiver is a Git server, and the repositories to write to.
//
// +kubebuilder:validation:XValidation:rule="has(self.repository) || has(self.allowedRepositories)",message="set repository, allowedRepositories or both"
// +kubebuilder:validation:XValidation:rule="!self.url.matches('^https?://(www[.])?github[.]com(/|$)')",message="the url of GitHub's API is https://api.github.com"
type CommitStatusReceiver struct {
	// Provider is the API that the server speaks.
	Provider GitProvider `json:"provider"`
	// URL is the server's address. It has no default, so that a token goes nowhere by omission.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/@?# ]+(/[^?# ]*)?$')",message="must be an http or https address without a user or a query"
	URL string `json:"url"`
	// TokenSecretRef holds a token that may write commit statuses.
	TokenSecretRef SecretKeyRef `json:"tokenSecretRef"`
	// Repository, as owner/name, is that of groups that name no other.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[\w.-]+(/[\w.-]+)+$`
	Repository string `json:"repository,omitempty"`
	// AllowedRepositories are those that a group may name, through its deploy tool or the
	// annotation rollcall.dev/repository. A * stands for any text without a slash.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:items:MaxLength=255
	// +kubebuilder:validation:items:Pattern=`^[\w.*-]+(/[\w.*-]+)+$`
	// +listType=set
	AllowedRepositories []string `json:"allowedRepositories,omitempty"`
	// Context begins the name of each status, which ends in the group's namespace and name.
	// +kubebuilder:default=rollcall
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[\w./-]+$`
	Context string `json:"context,omitempty"`
}

// WebhookReceiver is an address that takes JSON.
//
// +kubebuilder:validation:XValidation:rule="has(self.url) != has(self.urlSecretRef)",message="set exactly one of url and urlSecretRef"
type WebhookReceiver struct {
	// URL is the address, if that is no secret.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/@?# ]+([/?][^ ]*)?$')",message="must be an http or https address without a user: put one with a credential in a Secret"
	URL string `json:"url,omitempty"`
	// URLSecretRef holds an address that is itself a credential, as Slack's is.
	URLSecretRef *SecretKeyRef `json:"urlSecretRef,omitempty"`
	// SigningKeySecretRef holds a key with which to sign each request.
	SigningKeySecretRef *SecretKeyRef `json:"signingKeySecretRef,omitempty"`
}

// SecretKeyRef is a key of a Secret in the controller's own namespace.
type SecretKeyRef struct {
	// Name is the Secret's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`
	// Key is the key in its data.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[\w.-]+$`
	Key string `json:"key"`
}

// NotifierStatus says whether sending works.
type NotifierStatus struct {
	// ObservedGeneration is the generation of the spec that the status is about.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions holds Ready, which is False while an error holds outcomes back.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// LastError stays after sending works again.
	LastError *NotifierError `json:"lastError,omitempty"`
}

// NotifierError is a failure to send.
type NotifierError struct {
	// Time is when it was last seen, to within five minutes.
	Time metav1.Time `json:"time"`
	// Reason is one word.
	Reason string `json:"reason"`
	// Message holds no credential, and no webhook's address.
	Message string `json:"message"`
	// Shard names the lease of the controller that saw it.
	Shard string `json:"shard,omitempty"`
}
