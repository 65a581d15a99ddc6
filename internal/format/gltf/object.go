package gltf

import (
	"encoding/json"
	"maps"
	"slices"
)

// An object is JSON that is carried over once its numbers are in range.
type object struct {
	members  map[string]json.RawMessage
	repaired bool
}

// parseObject leaves out the object's own extensions, which checkExtensions has reported.
func parseObject(raw json.RawMessage, what string) (*object, error) {
	o := &object{}
	if json.Unmarshal(raw, &o.members) != nil || o.members == nil {
		return nil, malformed("%s is not a JSON object", what)
	}
	delete(o.members, "extensions")
	maps.DeleteFunc(o.members, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return o, nil
}

func (o *object) json() json.RawMessage {
	text, _ := encode(o.members) // They have been parsed.
	return text
}

func (o *object) set(key string, value any) {
	o.members[key], _ = encode(value) // Only text and finite numbers are set.
	o.repaired = true
}

func (o *object) remove(key string) {
	o.repaired = o.repaired || o.members[key] != nil
	delete(o.members, key)
}

// inner repairs a member that must be an object.
func (o *object) inner(key string, repair func(*object)) {
	child, err := parseObject(o.members[key], key)
	if err != nil {
		child = &object{members: map[string]json.RawMessage{}, repaired: true}
	}
	repair(child)
	o.members[key] = child.json()
	o.repaired = o.repaired || child.repaired
}

// optional removes a member that is not a valid number, and returns it otherwise.
func (o *object) optional(key string, valid func(float64) bool) (x float64, found bool) {
	found = json.Unmarshal(o.members[key], &x) == nil && valid(x)
	if !found {
		o.remove(key)
	}
	return x, found
}

// needed replaces a member that is not a valid number.
func (o *object) needed(key string, instead float64, valid func(float64) bool) float64 {
	x, found := o.optional(key, valid)
	if !found {
		x = instead
		o.set(key, x)
	}
	return x
}

// A span bounds a number, or each of a list of width numbers.
type span struct {
	width     int
	low, high float64
}

// clamp holds a member within a span, and removes one of the wrong shape.
func (o *object) clamp(key string, s span) {
	raw := o.members[key]
	if s.width == 1 {
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	var numbers []float64
	if json.Unmarshal(raw, &numbers) != nil || len(numbers) < s.width {
		o.remove(key)
		return
	}
	held := make([]float64, s.width)
	for i := range held {
		held[i] = min(max(numbers[i], s.low), s.high)
	}
	switch {
	case slices.Equal(held, numbers):
	case s.width == 1:
		o.set(key, held[0])
	default:
		o.set(key, held)
	}
}

func above(low float64) func(float64) bool { return func(x float64) bool { return x > low } }

// word returns a member that is a string.
func (o *object) word(key string) (text string) {
	if json.Unmarshal(o.members[key], &text) != nil {
		o.remove(key)
	}
	return text
}
