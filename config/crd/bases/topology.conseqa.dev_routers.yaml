---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: routers.topology.conseqa.dev
spec:
  group: topology.conseqa.dev
  names:
    categories:
    - conseqa
    kind: Router
    listKind: RouterList
    plural: routers
    shortNames:
    - cqrouter
    singular: router
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Serialized")].status
      name: Serialized
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ordered")].status
      name: Ordered
      type: string
    - jsonPath: .status.summary.key
      name: Key
      type: string
    - jsonPath: .status.summary.confirmed
      name: Confirmed
      type: string
    - jsonPath: .status.observed
      name: Observed
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.poolRef.name
      name: Pool
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Router declares how the requests to one operation reach the members of an
          ExecutionPool, and what the operation depends on. Its status holds the proofs.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec holds the declared facts and the requirements.
            properties:
              boundary:
                description: |-
                  boundary is the operation and input that the requests invoke. No two
                  Subscriptions or Routers of a namespace may name the same one.
                properties:
                  input:
                    description: input is the way into that operation, such as created
                      or request.
                    maxLength: 253
                    minLength: 1
                    type: string
                  operation:
                    description: operation is the unit of work that is invoked, such
                      as reserve-stock.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - input
                - operation
                type: object
              observedBy:
                description: |-
                  observedBy says which OpenTelemetry spans are this object's invocations. Spans
                  can contradict a fact, and never confirm one. Omitted: no span is held against it.
                properties:
                  destination:
                    description: |-
                      destination is the topic or queue, as the spans name it. Omit it for a Router,
                      and where no process span is above the handler's own. Omitted: every span
                      that has the name in span counts.
                    maxLength: 253
                    minLength: 1
                    type: string
                  group:
                    description: |-
                      group is the consumer group. Spans that name another are passed over; those
                      that name none count. It needs destination. Omitted: any group.
                    maxLength: 253
                    minLength: 1
                    type: string
                  keyAttributes:
                    description: |-
                      keyAttributes are the attributes of that span which together hold the whole
                      grouping or routing key, such as [app.order_id]. Their values are never stored
                      or shown. Omitted: the record's key.
                    items:
                      description: AttributeName is the name of a span's attribute.
                      maxLength: 253
                      minLength: 1
                      type: string
                    maxItems: 16
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  service:
                    description: service is the service.name of the workers.
                    maxLength: 253
                    minLength: 1
                    type: string
                  span:
                    description: |-
                      span is the name of the handler's own span, which then stands for an invocation.
                      It takes its destination and partition from the process span above it. Start
                      it inside any lock that the handler waits for. Omitted: the instrumentation's
                      process span stands for an invocation.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - service
                type: object
                x-kubernetes-validations:
                - message: 'requests have no destination: remove it, and set span'
                  rule: '!has(self.destination)'
                - message: 'a service alone does not say which spans are invocations:
                    set destination, span or both'
                  rule: has(self.destination) || has(self.span)
                - message: 'a group reads a destination: set destination, or remove
                    group'
                  rule: '!has(self.group) || has(self.destination)'
              poolRef:
                description: poolRef is the ExecutionPool that runs the invocations,
                  in this namespace.
                properties:
                  name:
                    description: name is the name of the ExecutionPool.
                    maxLength: 253
                    pattern: ^(?P<lower_case_object_name>[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                    type: string
                required:
                - name
                type: object
              realizedBy:
                description: |-
                  realizedBy is the proxy's rule that routes the requests, in the same namespace.
                  The declared facts are held against it, and while it is missing or contradicts
                  one, this object is not Ready and no proof rests on that fact. Omitted: the facts
                  are taken on trust.
                properties:
                  apiGroup:
                    description: apiGroup is the API group of the object, without
                      a version.
                    enum:
                    - networking.istio.io
                    type: string
                  header:
                    description: |-
                      header is the HTTP header that carries the routing key, in any case.
                      Omitted: the member assignment cannot be confirmed.
                    maxLength: 253
                    minLength: 1
                    type: string
                  kind:
                    description: 'kind is one of: networking.istio.io DestinationRule.'
                    enum:
                    - DestinationRule
                    type: string
                  name:
                    description: name is the name of the object.
                    maxLength: 253
                    pattern: ^(?P<lower_case_object_name>[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                    type: string
                  port:
                    description: |-
                      port is the Service port of the requests, which picks the entry of
                      portLevelSettings. Omitted: the settings of all ports must agree.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                required:
                - apiGroup
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - message: 'header and port go only with kind DestinationRule: remove
                    them'
                  rule: '!(has(self.header) || has(self.port)) || self.kind == ''DestinationRule'''
                - message: 'set apiGroup and kind to one of: networking.istio.io DestinationRule'
                  rule: self.apiGroup == 'networking.istio.io' && self.kind == 'DestinationRule'
              requirements:
                description: |-
                  requirements are what the operation depends on. The Router is Ready only
                  while every one is Proven or waived. Omitted: status.guarantees still lists what holds.
                items:
                  description: RouterRequirement is a property that the operation
                    depends on.
                  properties:
                    entity:
                      description: |-
                        entity names what the key identifies, such as order. The Serialized requirements
                        of a namespace that name one entity are about all their invocations together:
                        no two with equal keys, position by position, run at once. They stand or fall
                        together. Omitted: only the invocations through this object are covered.
                      maxLength: 63
                      minLength: 1
                      type: string
                    key:
                      description: |-
                        key is the fields of the request that the property is about.
                        Omitted: it is about all invocations.
                      items:
                        description: FieldPath is a dotted, case-sensitive path into
                          a payload, such as order.id.
                        maxLength: 253
                        pattern: ^(?P<field_names_joined_by_single_dots>[^.]+(\.[^.]+)*)$
                        type: string
                      maxItems: 8
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: name identifies the requirement in status.proofs.
                        It is unique in the list.
                      maxLength: 253
                      minLength: 1
                      type: string
                    property:
                      description: |-
                        property is what must hold. Serialized: two invocations with an equal key
                        never run at once. Ordered is always Refused, because nothing puts one
                        request before another.
                      enum:
                      - Serialized
                      - Ordered
                      type: string
                    waiver:
                      description: |-
                        waiver accepts, for a time, that the requirement is not Proven. The verdict stays
                        what it is, and the object is Ready. Omitted: it is Ready only with a proof.
                      properties:
                        reason:
                          description: reason says why the risk is accepted.
                          maxLength: 512
                          minLength: 1
                          type: string
                        until:
                          description: until is the last day on which it holds, in
                            UTC, such as 2027-02-01.
                          maxLength: 20
                          pattern: ^(?P<date_as_YYYY_MM_DD>\d{4}-((0[1-9]|1[0-2])-(0[1-9]|[12]\d)|(0[13-9]|1[0-2])-30|(0[13578]|1[02])-31))(T00:00:00Z)?$
                          type: string
                      required:
                      - reason
                      - until
                      type: object
                  required:
                  - name
                  - property
                  type: object
                  x-kubernetes-validations:
                  - message: 'only Serialized spans several boundaries: move entity
                      to a requirement with that property'
                    rule: '!has(self.entity) || self.property == ''Serialized'''
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: 'an object names an entity at most once: remove entity
                    from all but one requirement'
                  rule: self.all(a, !has(a.entity) || self.exists_one(b, has(b.entity)
                    && b.entity == a.entity))
              routing:
                description: |-
                  routing is how a request's member is chosen.
                  Omitted: nothing is known of which member gets a request.
                properties:
                  key:
                    description: key is the fields of the request that are routed
                      on, such as [account_id].
                    items:
                      description: FieldPath is a dotted, case-sensitive path into
                        a payload, such as order.id.
                      maxLength: 253
                      pattern: ^(?P<field_names_joined_by_single_dots>[^.]+(\.[^.]+)*)$
                      type: string
                    maxItems: 8
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                  memberAssignment:
                    description: |-
                      memberAssignment is ConsistentHash (equal keys go to one member) or
                      RoundRobin (each request goes to the next member, whatever its key).
                    enum:
                    - ConsistentHash
                    - RoundRobin
                    type: string
                required:
                - key
                - memberAssignment
                type: object
              settings:
                description: |-
                  settings tie this object's facts to the places where the proxy or the server is configured.
                  While one contradicts its fact or cannot be found, no proof rests on that fact.
                  Omitted: no setting is read.
                items:
                  description: Setting ties a fact to the place where it is really
                    configured.
                  properties:
                    container:
                      description: 'container is the one whose settings are read.
                        Omitted: the pod''s only one.'
                      maxLength: 253
                      minLength: 1
                      type: string
                    default:
                      description: |-
                        default is what the program uses when the setting is not set.
                        Omitted: while it is not set, no proof rests on the fact.
                      maxLength: 253
                      type: string
                    equals:
                      description: |-
                        equals is the value that the fact needs. Any other contradicts it, and this one
                        does not confirm it. Omitted: the fact is a concurrency, which an integer from
                        1 to the declared limit confirms and anything else contradicts.
                      maxLength: 253
                      type: string
                    fact:
                      description: fact is one that this object declares or assumes.
                      enum:
                      - Grouping
                      - Ordering
                      - MessageIdentity
                      - Delivery
                      - Deduplication
                      - MemberAssignment
                      - MemberConcurrency
                      - LaneAssignment
                      - LaneConcurrency
                      - Handover
                      - NoOvertaking
                      - Redelivery
                      - KeyPlacement
                      type: string
                    jsonPath:
                      description: |-
                        jsonPath picks the value in objectRef, in kubectl's JSONPath without unions
                        or recursion, such as .spec.metadata[?(@.name=="maxConcurrentHandlers")].value.
                        It excludes name.
                      maxLength: 253
                      minLength: 1
                      type: string
                    name:
                      description: |-
                        name is looked up in a workload: first in its flags, then in its environment,
                        also in upper snake case, then in the YAML, JSON and .properties files that it
                        mounts from ConfigMaps. In a ConfigMap it is a key, or stands in a file.
                        It excludes jsonPath.
                      maxLength: 253
                      minLength: 1
                      type: string
                    objectRef:
                      description: |-
                        objectRef is where to look: for name a workload or ConfigMap, and for jsonPath
                        any kind but Secret. Omitted: the workload in the pool's realizedBy.
                      properties:
                        apiGroup:
                          description: |-
                            apiGroup is the API group of the object, without a version, such as apps.
                            Omitted: the core group, which has ConfigMap.
                          maxLength: 253
                          pattern: ^(?P<api_group_without_a_version>[-a-z0-9.]*)$
                          type: string
                        kind:
                          description: kind is the kind of the object, such as Deployment.
                          maxLength: 63
                          pattern: ^(?P<kind_with_a_capital>[A-Z][A-Za-z0-9]*)$
                          type: string
                        name:
                          description: name is the name of the object.
                          maxLength: 253
                          pattern: ^(?P<lower_case_object_name>[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: 'no Secret is ever read: keep the setting in a ConfigMap,
                          or remove this entry'
                        rule: has(self.apiGroup) && size(self.apiGroup) > 0 || self.kind
                          != 'Secret'
                  required:
                  - fact
                  type: object
                  x-kubernetes-validations:
                  - message: say where the setting is with one of name and jsonPath
                    rule: has(self.name) != has(self.jsonPath)
                  - message: jsonPath needs an objectRef, and takes no container
                    rule: '!has(self.jsonPath) || has(self.objectRef) && !has(self.container)'
                  - message: 'only a concurrency is a number to hold against a limit:
                      say in equals what value this fact needs'
                    rule: has(self.equals) || self.fact in ['MemberConcurrency', 'LaneConcurrency']
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: put the setting on the object that declares its fact; here
                    that is one of MemberAssignment, Handover
                  rule: self.all(s, s.fact in ['MemberAssignment', 'Handover'])
            required:
            - boundary
            - poolRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: status holds the verdicts. Only the operator writes it.
            properties:
              conditions:
                description: |-
                  conditions hold the verdict. Ready is on every kind. Subscriptions and Routers
                  add Accepted, Serialized and Ordered; Topics and pools add DependentsReady;
                  Topics add RetrySafe; realizedBy or settings add Conformant. While Ready is False there
                  is also Reconciling, and after the settle period Stalled in its place.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              facts:
                description: facts are what the real objects say of this object's
                  declared facts.
                items:
                  description: Finding is what a real object says of one declared
                    fact.
                  properties:
                    basis:
                      description: basis is Confirmed, Contradicted or, when the object
                        says nothing, Declared.
                      type: string
                    fact:
                      description: fact is the declared fact, named as in a premise.
                      type: string
                    message:
                      description: message says what was found.
                      type: string
                  required:
                  - basis
                  - fact
                  - message
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - fact
                x-kubernetes-list-type: map
              guarantees:
                description: guarantees are what holds, whether or not it is required.
                items:
                  description: |-
                    Guarantee is a property that holds. With neither key nor keyFrom, Serialized
                    and Ordered hold for all invocations.
                  properties:
                    key:
                      description: key is what it holds by, when that is the same
                        in every admitted schema.
                      items:
                        description: FieldPath is a dotted, case-sensitive path into
                          a payload, such as order.id.
                        maxLength: 253
                        pattern: ^(?P<field_names_joined_by_single_dots>[^.]+(\.[^.]+)*)$
                        type: string
                      maxItems: 8
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    keyFrom:
                      description: keyFrom is Grouping when it holds by a grouping
                        whose paths differ by schema.
                      enum:
                      - Grouping
                      type: string
                    property:
                      description: property is Serialized, Ordered, Deduplicated or
                        Retried.
                      type: string
                  required:
                  - property
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              observed:
                description: |-
                  observed is what the spans in observedBy come to: Violated, NoData, or Quiet, which
                  confirms nothing. NoData does not fail Ready. The object's Observation says more.
                type: string
              observedGeneration:
                description: |-
                  observedGeneration is the metadata.generation that was verified.
                  It is -1 until the operator has seen the object.
                format: int64
                type: integer
              proofs:
                description: proofs has one entry for each requirement, in the spec's
                  order.
                items:
                  description: Proof is the verdict on one requirement, with what
                    it rests on or lacks.
                  properties:
                    name:
                      description: name is the name of the requirement.
                      type: string
                    obstacles:
                      description: obstacles are everything that stands in the way
                        of any other verdict.
                      items:
                        description: Obstacle is something that stands in the way
                          of a proof.
                        properties:
                          field:
                            description: field is the path of the field to look at.
                            type: string
                          message:
                            description: message says what is wrong, and how to fix
                              it.
                            type: string
                          objectRef:
                            description: objectRef is the object to look at.
                            properties:
                              kind:
                                description: kind is the kind of the object.
                                type: string
                              name:
                                description: name is the name of the object.
                                type: string
                              namespace:
                                description: namespace is the namespace of the object.
                                type: string
                            required:
                            - kind
                            - name
                            - namespace
                            type: object
                          reason:
                            description: reason is a name from the catalogue of reasons.
                            type: string
                        required:
                        - field
                        - message
                        - objectRef
                        - reason
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    premises:
                      description: |-
                        premises are exactly the facts that a Proven verdict used. Of an entity's other
                        boundaries, each fact is listed only for the one where it is least certain.
                      items:
                        description: Premise is a fact that a proof rests on.
                        properties:
                          basis:
                            description: |-
                              basis is Confirmed (a real object bears it out), Declared (a spec states it)
                              or Assumed (the field is omitted).
                            type: string
                          fact:
                            description: |-
                              fact is Grouping, Ordering, MessageIdentity, Delivery, Deduplication,
                              MemberAssignment, MemberConcurrency, LaneAssignment, LaneConcurrency, Handover,
                              NoOvertaking, Redelivery or KeyPlacement.
                            type: string
                          objectRef:
                            description: objectRef is the object that the fact is
                              about.
                            properties:
                              kind:
                                description: kind is the kind of the object.
                                type: string
                              name:
                                description: name is the name of the object.
                                type: string
                              namespace:
                                description: namespace is the namespace of the object.
                                type: string
                            required:
                            - kind
                            - name
                            - namespace
                            type: object
                        required:
                        - basis
                        - fact
                        - objectRef
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    property:
                      description: property is the property of the requirement.
                      type: string
                    verdict:
                      description: |-
                        verdict is Proven, Unproven (facts are missing) or Refused (a fact is in the
                        way). Neither of the last two says that a violation has happened.
                      type: string
                    waivedUntil:
                      description: waivedUntil is the last day of the waiver that
                        accepts any other verdict.
                      maxLength: 20
                      pattern: ^(?P<date_as_YYYY_MM_DD>\d{4}-((0[1-9]|1[0-2])-(0[1-9]|[12]\d)|(0[13-9]|1[0-2])-30|(0[13578]|1[02])-31))(T00:00:00Z)?$
                      type: string
                  required:
                  - name
                  - property
                  - verdict
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              summary:
                description: summary holds text for kubectl get. Programs should read
                  the other fields.
                properties:
                  confirmed:
                    description: |-
                      confirmed reads "2/6" when the proofs rest on six distinct premises, of which
                      real objects confirm two.
                    type: string
                  key:
                    description: |-
                      key is the key of the Serialized and Ordered requirements or, with none, of
                      the guarantee.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
