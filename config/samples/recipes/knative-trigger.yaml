# A Knative Trigger with ordered delivery, on a Kafka Broker. The dispatcher sends
# one event of each partition at a time, and waits for the answer, which is lanes.
#
# Proves: Serialized and Ordered by order_id.
# Does not prove: Retried. An event is given up after the last of its retries.
apiVersion: v1
kind: Namespace
metadata: {name: recipe-knative}
---
apiVersion: topology.conseqa.dev/v1alpha1
kind: Topic
metadata: {name: order-events, namespace: recipe-knative}
spec:
  messages: [OrderCreated, OrderPaid]
  # Every event has order_id in the CloudEvents extension partitionkey. Nothing here
  # shows the partitions of the Broker's topic: adding some moves keys.
  grouping: {key: [order_id]}
  # A sender waits for the Broker's answer before it sends the key's next event.
  ordering: WithinGroup
  settings:
  # If the cluster's default class is another, say so in default.
  - fact: Ordering
    objectRef: {apiGroup: eventing.knative.dev, kind: Broker, name: order-events}
    jsonPath: .metadata.annotations.eventing\.knative\.dev/broker\.class
    default: "MTChannelBasedBroker"
    equals: "Kafka"
---
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata:
  name: order-events
  namespace: recipe-knative
  annotations:
    eventing.knative.dev/broker.class: Kafka
spec:
  config: {apiVersion: v1, kind: ConfigMap, name: kafka-broker-config, namespace: knative-eventing}
---
apiVersion: topology.conseqa.dev/v1alpha1
kind: ExecutionPool
metadata: {name: order-workers, namespace: recipe-knative}
spec:
  # The dispatcher sets the limit, so any pod may take any event.
  memberConcurrency: {type: Unbounded}
  # The dispatcher goes on after the answer, or after the delivery's timeout. The
  # handler must end within that, and stop when its request is cancelled.
  handover: Broker
  realizedBy: {apiGroup: apps, kind: Deployment, name: order-workers}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: order-workers, namespace: recipe-knative}
spec:
  replicas: 3
  selector: {matchLabels: {app: order-workers}}
  template:
    metadata: {labels: {app: order-workers}}
    spec:
      containers:
      - name: app
        image: example.com/order-workers:1 # yours
---
apiVersion: v1
kind: Service
metadata: {name: order-workers, namespace: recipe-knative}
spec:
  selector: {app: order-workers}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: topology.conseqa.dev/v1alpha1
kind: Subscription
metadata: {name: handle-orders, namespace: recipe-knative}
spec:
  topicRef: {name: order-events}
  # The handler answers 2xx only after its work is done.
  delivery: AtLeastOnce
  dispatch:
    poolRef: {name: order-workers}
    lanes:
      # A lane is a partition.
      assignment: ByGroupingKey
      concurrency: {type: Bounded, limit: 1}
    # Retries hold up the partition. After the last, the event is dropped, or goes to
    # the deadLetterSink.
    onFailure: Discard
  settings:
  - fact: LaneConcurrency
    objectRef: {apiGroup: eventing.knative.dev, kind: Trigger, name: handle-orders}
    jsonPath: .metadata.annotations.kafka\.eventing\.knative\.dev/delivery\.order
    default: "unordered"
    equals: "ordered"
  # Only a Kafka Broker reads that annotation. If the cluster's default class is another, say so in default.
  - fact: LaneAssignment
    objectRef: {apiGroup: eventing.knative.dev, kind: Broker, name: order-events}
    jsonPath: .metadata.annotations.eventing\.knative\.dev/broker\.class
    default: "MTChannelBasedBroker"
    equals: "Kafka"
  # The Topic speaks only of this Broker.
  - fact: LaneAssignment
    objectRef: {apiGroup: eventing.knative.dev, kind: Trigger, name: handle-orders}
    jsonPath: .spec.broker
    default: "default"
    equals: "order-events"
  requirements:
  - {name: per-order, property: Ordered, key: [order_id]}
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: handle-orders
  namespace: recipe-knative
  annotations:
    kafka.eventing.knative.dev/delivery.order: ordered
spec:
  broker: order-events
  subscriber: {ref: {apiVersion: v1, kind: Service, name: order-workers}}
  delivery: {retry: 10, backoffPolicy: exponential, backoffDelay: PT0.5S}
