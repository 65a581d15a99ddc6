package gltf

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// An occurrence is one extension of one object. The lists at the top of a file
// cannot be trusted to name them all.
type occurrence struct {
	name, kind string
	// index is the object's place in its list.
	index int
	value []byte
}

// A cursor moves through text that is known to be valid JSON.
//
// Walking with json.Decoder.Token instead, "voxkiln validate" of the corpus's
// format/draco_skinned_robot.glb takes 61 ms of CPU time, not 55: this saves 10%.
type cursor struct {
	text []byte
	at   int
}

func (c *cursor) peek() byte {
	for strings.IndexByte(" \t\r\n,:", c.text[c.at]) >= 0 {
		c.at++
	}
	return c.text[c.at]
}

// value passes over a value and returns it. For each member of an object or
// an array it calls visit, which must pass over that member's value.
func (c *cursor) value(visit func(key string, index int)) []byte {
	first := c.peek()
	start := c.at
	c.at++
	switch first {
	case '{', '[':
		for i := 0; c.peek() != '}' && c.peek() != ']'; i++ {
			var key string
			if first == '{' {
				key = unquote(c.value(nil))
			}
			if visit == nil {
				c.value(nil)
			} else {
				visit(key, i)
			}
		}
		c.at++
	case '"':
		for ; c.text[c.at] != '"'; c.at++ {
			if c.text[c.at] == '\\' {
				c.at++
			}
		}
		c.at++
	default:
		for c.at < len(c.text) && strings.IndexByte(" \t\r\n,]}", c.text[c.at]) < 0 {
			c.at++
		}
	}
	return c.text[start:c.at]
}

func unquote(quoted []byte) string {
	if !bytes.ContainsRune(quoted, '\\') {
		return string(quoted[1 : len(quoted)-1])
	}
	var text string
	_ = json.Unmarshal(quoted, &text) // It is valid.
	return text
}

// findExtensions lists a file's extensions, less those inside extras or inside an unknown one.
func findExtensions(text []byte) (all []occurrence) {
	c := &cursor{text: text}
	var walk func(path []string, index int)
	walk = func(path []string, index int) {
		c.value(func(key string, i int) {
			switch {
			case key == "extras" || len(key) > 64:
				c.value(nil)
			case key == "":
				walk(path, i)
			case key == "extensions" && c.peek() == '{':
				kind := strings.Join(path, "/")
				if strings.HasSuffix(kind, "Texture") {
					kind = kindTextureUse
				}
				c.value(func(name string, _ int) {
					o := occurrence{name: name, kind: kind, index: index}
					if _, understood := homesOf(name); understood {
						walk(append(path, name), 0)
					} else {
						o.value = c.value(nil)
					}
					all = append(all, o)
				})
			default:
				walk(append(path, key), 0)
			}
		})
	}
	walk(nil, 0)
	return all
}

// mayRefer reports whether a value holds a side file's name, a JSON pointer or
// a number that could be an index below count. under is the key that it is found by.
func (c *cursor) mayRefer(under string, count int) (refers bool) {
	text := c.value(func(key string, _ int) {
		if key == "" {
			key = under
		}
		refers = c.mayRefer(strings.ToLower(key), count) || refers
	})
	switch text[0] {
	case '{', '[':
		return refers
	case '"':
		return under == "uri" && !bytes.HasPrefix(text, []byte(`"data:`)) || strings.HasPrefix(unquote(text), "/")
	}
	n, err := strconv.Atoi(string(text))
	quantity := slices.ContainsFunc([]string{"factor", "color", "version"}, func(ending string) bool {
		return strings.HasSuffix(under, ending)
	})
	return err == nil && n >= 0 && n < count && !quantity
}
