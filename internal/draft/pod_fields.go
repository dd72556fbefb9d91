package draft

import (
	"bytes"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	kubejson "sigs.k8s.io/json"

	"conseqa.dev/conseqa-operator/internal/evidence/lookup"
)

var podField = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.+)'\]$`)

// fieldRefs is what lookup.PodSpec leaves out. A pod's labels can change while its template does not, so no proof rests on them.
type fieldRefs struct {
	Containers []struct {
		Env []corev1.EnvVar `json:"env"`
	} `json:"containers"`
}

// podFields gives, for each container, the variables that take a label or annotation of the template, by their place in env.
func podFields(encodedWorkload []byte) map[int]map[int]string {
	// Few workloads have such a path, and the rest are spared a second decoding.
	if !bytes.Contains(encodedWorkload, []byte("s['")) {
		return nil
	}
	var m workloadManifest[fieldRefs]
	_ = kubejson.UnmarshalCaseSensitivePreserveInts(encodedWorkload, &m) // a fault was reported at the first decoding
	template, values := m.template(), map[int]map[int]string{}
	fields := map[string]map[string]scalar{"labels": template.Metadata.Labels, "annotations": template.Metadata.Annotations}
	for i, c := range template.Spec.Containers {
		values[i] = map[int]string{}
		for j, variable := range c.Env {
			if variable.ValueFrom == nil || variable.ValueFrom.FieldRef == nil {
				continue
			}
			if path := podField.FindStringSubmatch(variable.ValueFrom.FieldRef.FieldPath); path != nil && fields[path[1]][path[2]] != "" {
				values[i][j] = string(fields[path[1]][path[2]])
			}
		}
	}
	return values
}

// withValues returns a container in which some entries of env have plain values.
func withValues(c *lookup.Container, values map[int]string) *lookup.Container {
	if len(values) == 0 {
		return c
	}
	filled := *c
	filled.Env = slices.Clone(c.Env)
	for i, value := range values {
		filled.Env[i].Value, filled.Env[i].ValueFrom = value, nil
	}
	return &filled
}
