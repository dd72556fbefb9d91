package draft

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

const (
	mostKeyFields = 8
	longestField  = 253
)

// Word is what the user says of a workload.
type Word struct {
	Target Target
	Recipe string
	Key    []string
	// MessageID and Topic may be empty.
	MessageID, Topic string
}

// Check refuses a word that no workload could make sense of.
func (word Word) Check() error {
	_, _, err := word.recipe()
	return err
}

func (word Word) recipe() (named *recipe, all []*recipe, err error) {
	if len(word.Key) == 0 || len(word.Key) > mostKeyFields {
		return nil, nil, fmt.Errorf("--key takes 1 to %d fields", mostKeyFields)
	}
	for _, field := range append([]string{word.messageID()}, word.Key...) {
		if slices.Contains(strings.Split(field, "."), "") || len(field) > longestField || text.Plain(field) != field {
			return nil, nil, fmt.Errorf("%q is not a field of a message, such as order_id or order.id", text.Clip(field, longestField))
		}
	}
	if safeName(word.Topic) != word.Topic {
		return nil, nil, errors.New("--topic takes the name of a topic or queue, and this could be a credential")
	}
	all, err = allRecipes()
	if err != nil {
		return nil, nil, err
	}
	if at := slices.IndexFunc(all, func(r *recipe) bool { return r.name == word.Recipe }); at >= 0 {
		return all[at], all, nil
	}
	names, _ := RecipeNames()
	return nil, nil, fmt.Errorf("there is no recipe %q, only %s%s", word.Recipe, text.And(names), text.Suggest(word.Recipe, names))
}

func (word Word) key() (key v1alpha1.Tuple) {
	for _, field := range word.Key {
		key = append(key, v1alpha1.FieldPath(field))
	}
	return key
}

// requirementName is per-account for account_id, as the recipes have per-order for order_id.
func (word Word) requirementName() string {
	return stem("per-" + strings.TrimSuffix(slug(strings.Join(word.Key, "-")), "-id"))
}

func (word Word) messageID() string { return cmp.Or(word.MessageID, exampleMessageID) }

// inOwnWords puts the user's fields in place of the examples in a recipe's comment.
func (word Word) inOwnWords(comment string) string {
	return strings.NewReplacer(exampleKey, strings.Join(word.Key, ", "), exampleMessageID, word.messageID()).Replace(comment)
}
