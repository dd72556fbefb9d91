package draft

import (
	"slices"

	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	configMapKind          = schema.GroupKind{Kind: "ConfigMap"}
	serviceKind            = schema.GroupKind{Kind: "Service"}
	deploymentKind         = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	statefulSetKind        = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	daemonSetKind          = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
	cronJobKind            = schema.GroupKind{Group: "batch", Kind: "CronJob"}
	rolloutKind            = schema.GroupKind{Group: "argoproj.io", Kind: "Rollout"}
	knativeServiceKind     = schema.GroupKind{Group: "serving.knative.dev", Kind: "Service"}
	scaledObjectKind       = schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}
	scaledObjectV1Kind     = schema.GroupKind{Group: "keda.k8s.io", Kind: "ScaledObject"}
	scaledJobKind          = schema.GroupKind{Group: "keda.sh", Kind: "ScaledJob"}
	kafkaTopicKind         = schema.GroupKind{Group: "kafka.strimzi.io", Kind: "KafkaTopic"}
	rabbitQueueKind        = schema.GroupKind{Group: "rabbitmq.com", Kind: "Queue"}
	sqsQueueKind           = schema.GroupKind{Group: "sqs.services.k8s.aws", Kind: "Queue"}
	streamKind             = schema.GroupKind{Group: "jetstream.nats.io", Kind: "Stream"}
	jetStreamConsumerKind  = schema.GroupKind{Group: "jetstream.nats.io", Kind: "Consumer"}
	pubSubTopicKind        = schema.GroupKind{Group: "pubsub.cnrm.cloud.google.com", Kind: "PubSubTopic"}
	pubSubSubscriptionKind = schema.GroupKind{Group: "pubsub.cnrm.cloud.google.com", Kind: "PubSubSubscription"}
	brokerKind             = schema.GroupKind{Group: "eventing.knative.dev", Kind: "Broker"}
	triggerKind            = schema.GroupKind{Group: "eventing.knative.dev", Kind: "Trigger"}
	channelSubscriberKind  = schema.GroupKind{Group: "messaging.knative.dev", Kind: "Subscription"}
	kafkaSourceKind        = schema.GroupKind{Group: "sources.knative.dev", Kind: "KafkaSource"}
	daprComponentKind      = schema.GroupKind{Group: "dapr.io", Kind: "Component"}
	daprSubscriptionKind   = schema.GroupKind{Group: "dapr.io", Kind: "Subscription"}
	destinationRuleKind    = schema.GroupKind{Group: "networking.istio.io", Kind: "DestinationRule"}

	workloadKinds = []schema.GroupKind{deploymentKind, statefulSetKind, daemonSetKind, cronJobKind, rolloutKind, knativeServiceKind, scaledJobKind}
	topicKinds    = []schema.GroupKind{kafkaTopicKind, rabbitQueueKind, sqsQueueKind, streamKind, pubSubTopicKind, brokerKind}
	// kindsRead are all the real kinds that are looked at. Secret is not among them.
	kindsRead = slices.Concat(workloadKinds, topicKinds, []schema.GroupKind{
		configMapKind, serviceKind, scaledObjectKind, scaledObjectV1Kind, jetStreamConsumerKind, pubSubSubscriptionKind, triggerKind,
		channelSubscriberKind, kafkaSourceKind, daprComponentKind, daprSubscriptionKind, destinationRuleKind,
	})
)

// misspelt returns the kind that is read, and differs only in case, width or punctuation.
func misspelt(kind schema.GroupKind) string {
	letters := lettersOf(norm.NFKC.String(kind.Kind))
	for _, read := range kindsRead {
		if read.Group == kind.Group && lettersOf(read.Kind) == letters {
			return read.Kind
		}
	}
	return ""
}
