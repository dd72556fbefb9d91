package controllers

// `make generate` writes these rights to config/rbac/role.yaml, which both Kustomize and the Helm chart install.
// The operator's only others are to read the kinds in internal/evidence, and those in config/webhook/certificate.yaml.

// Verify, and report.
// +kubebuilder:rbac:groups=topology.conseqa.dev,resources=topics;subscriptions;routers;executionpools,verbs=list;watch
// +kubebuilder:rbac:groups=topology.conseqa.dev,resources=topics/status;subscriptions/status;routers/status;executionpools/status,verbs=update
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create

// Ask who is scraping the metrics, whether they may, and what the author of an edit may read. Reviews are not stored.
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// Elect a leader, and announce it. RBAC cannot limit a create to one name.
// +kubebuilder:rbac:namespace=conseqa-system,groups=coordination.k8s.io,resources=leases,verbs=create
// +kubebuilder:rbac:namespace=conseqa-system,groups=coordination.k8s.io,resources=leases,resourceNames=conseqa-operator,verbs=get;update
// +kubebuilder:rbac:namespace=conseqa-system,groups="",resources=events,verbs=create;patch
