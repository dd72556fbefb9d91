# Dapr pub/sub over Kafka. The sidecar calls the app with one record of each
# partition at a time, which is lanes. Other components do not keep this order.
#
# Proves: Serialized and Ordered by order_id, Retried.
# Does not prove: Deduplicated. A record may come again after a crash or rebalance.
apiVersion: v1
kind: Namespace
metadata: {name: recipe-dapr}
---
apiVersion: topology.conseqa.dev/v1alpha1
kind: Topic
metadata: {name: order-events, namespace: recipe-dapr}
spec:
  messages: [OrderCreated, OrderPaid]
  # Every publish has order_id as its partitionKey metadata. Without it, Dapr picks
  # a partition at random.
  grouping: {key: [order_id]}
  # A partition is read in the order in which it was written.
  ordering: WithinGroup
  # Any other number of partitions contradicts the grouping.
  realizedBy: {apiGroup: kafka.strimzi.io, kind: KafkaTopic, name: order-events, partitions: 12}
  settings:
  - fact: Ordering
    objectRef: {apiGroup: dapr.io, kind: Component, name: order-events}
    jsonPath: .spec.type
    equals: "pubsub.kafka"
---
apiVersion: kafka.strimzi.io/v1 # v1beta2 before Strimzi 0.49
kind: KafkaTopic
metadata:
  name: order-events
  namespace: recipe-dapr
  labels: {strimzi.io/cluster: kafka} # your Kafka resource's name
spec: {partitions: 12, replicas: 3}
---
apiVersion: dapr.io/v1alpha1
kind: Component
metadata: {name: order-events, namespace: recipe-dapr}
spec:
  type: pubsub.kafka
  version: v1
  metadata:
  - {name: brokers, value: "kafka-kafka-bootstrap:9092"} # yours
  - {name: authType, value: none} # yours
  - {name: initialOffset, value: oldest}
---
apiVersion: topology.conseqa.dev/v1alpha1
kind: ExecutionPool
metadata: {name: order-workers, namespace: recipe-dapr}
spec:
  # A pod runs as many records as it has partitions.
  memberConcurrency: {type: Unbounded}
  # The consumer group. On a rebalance, or a timeout in a Resiliency policy, the
  # sidecar cancels its call: the handler must stop when its request is cancelled.
  handover: Broker
  realizedBy: {apiGroup: apps, kind: Deployment, name: order-workers}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: order-workers, namespace: recipe-dapr}
spec:
  replicas: 3
  selector: {matchLabels: {app: order-workers}}
  template:
    metadata:
      labels: {app: order-workers}
      annotations: {dapr.io/enabled: "true", dapr.io/app-id: order-workers, dapr.io/app-port: "8080"}
    spec:
      containers:
      - name: app
        image: example.com/order-workers:1 # yours
---
apiVersion: topology.conseqa.dev/v1alpha1
kind: Subscription
metadata: {name: handle-orders, namespace: recipe-dapr}
spec:
  topicRef: {name: order-events}
  # The app answers only after it has handled the record.
  delivery: AtLeastOnce
  dispatch:
    poolRef: {name: order-workers}
    lanes:
      # All pods share one consumer group, which is the app id unless the Component
      # names another. With {podName} or {uuid} in that, every pod gets each record.
      assignment: ByGroupingKey
      concurrency: {type: Bounded, limit: 1}
    # The sidecar retries in place, without end. A status of DROP, or a 404, is Discard.
    onFailure: Block
  settings:
  # Only Kafka has these lanes, and retries without end.
  - fact: LaneAssignment
    objectRef: {apiGroup: dapr.io, kind: Component, name: order-events}
    jsonPath: .spec.type
    equals: "pubsub.kafka"
  - fact: Redelivery
    objectRef: {apiGroup: dapr.io, kind: Component, name: order-events}
    jsonPath: .spec.type
    equals: "pubsub.kafka"
  # The Topic speaks only of this Component and topic.
  - fact: LaneAssignment
    objectRef: {apiGroup: dapr.io, kind: Subscription, name: handle-orders}
    jsonPath: .spec.pubsubname
    equals: "order-events"
  - fact: LaneAssignment
    objectRef: {apiGroup: dapr.io, kind: Subscription, name: handle-orders}
    jsonPath: .spec.topic
    equals: "order-events"
  - fact: Delivery
    objectRef: {apiGroup: dapr.io, kind: Component, name: order-events}
    jsonPath: .spec.metadata[?(@.name=="initialOffset")].value
    default: "newest"
    equals: "oldest"
  # If the Component gives the group a fixed name, put that in equals.
  - fact: LaneAssignment
    objectRef: {apiGroup: dapr.io, kind: Component, name: order-events}
    jsonPath: .spec.metadata[?(@.name=="consumerID")].value
    default: ""
    equals: ""
  - fact: LaneAssignment
    objectRef: {apiGroup: dapr.io, kind: Component, name: order-events}
    jsonPath: .spec.metadata[?(@.name=="consumerId")].value # Dapr ignores the case
    default: ""
    equals: ""
  - fact: LaneAssignment
    objectRef: {apiGroup: dapr.io, kind: Component, name: order-events}
    jsonPath: .spec.metadata[?(@.name=="consumerGroup")].value
    default: ""
    equals: ""
  - fact: LaneConcurrency
    objectRef: {apiGroup: dapr.io, kind: Subscription, name: handle-orders}
    jsonPath: .spec.bulkSubscribe.enabled
    default: "false"
    equals: "false"
  - fact: Redelivery
    objectRef: {apiGroup: dapr.io, kind: Component, name: order-events}
    jsonPath: .spec.metadata[?(@.name=="consumeRetryEnabled")].value
    default: "true"
    equals: "true"
  - fact: Redelivery
    objectRef: {apiGroup: dapr.io, kind: Component, name: order-events}
    jsonPath: .spec.metadata[?(@.name=="backOffMaxRetries")].value
    default: "-1"
    equals: "-1"
  # The exponential policy gives up after backOffMaxElapsedTime.
  - fact: Redelivery
    objectRef: {apiGroup: dapr.io, kind: Component, name: order-events}
    jsonPath: .spec.metadata[?(@.name=="backOffPolicy")].value
    default: "constant"
    equals: "constant"
  - fact: Redelivery
    objectRef: {apiGroup: dapr.io, kind: Subscription, name: handle-orders}
    jsonPath: .spec.deadLetterTopic
    default: ""
    equals: ""
  requirements:
  - {name: per-order, property: Ordered, key: [order_id]}
  - {name: never-dropped, property: Retried}
---
apiVersion: dapr.io/v2alpha1
kind: Subscription
metadata: {name: handle-orders, namespace: recipe-dapr}
spec:
  pubsubname: order-events
  topic: order-events
  routes: {default: /orders}
scopes: [order-workers]
