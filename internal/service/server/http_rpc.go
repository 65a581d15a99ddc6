package server

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const longestRequest = 4 << 20

// asJSON serves an RPC over HTTP. The request is the JSON body, if any, and then the query and the
// path's {id}, which is its first field. Unknown names are refused, so that a mistyped dryRun removes nothing.
func asJSON[T any, Request interface {
	*T
	proto.Message
}, Response proto.Message](call func(context.Context, Request) (Response, error),
) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		request := Request(new(T))
		body, err := io.ReadAll(io.LimitReader(r.Body, longestRequest))
		body = bytes.TrimSpace(body)
		if err == nil && len(body) > 0 {
			err = protojson.Unmarshal(body, request)
		}
		if err != nil {
			return notJSON(err)
		}
		query, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return invalid("the query is malformed (%v): percent-encode its values", err)
		}
		message := request.ProtoReflect()
		if id := r.PathValue("id"); id != "" {
			query.Set(message.Descriptor().Fields().Get(0).JSONName(), id)
		}
		for name, values := range query {
			for _, value := range values {
				if err := setField(message, name, value); err != nil {
					return err
				}
			}
		}
		response, err := call(r.Context(), request)
		if err != nil {
			return err
		}
		return writeMessage(w, http.StatusOK, response)
	}
}

// wrongValue matches what protojson says of a value that its field cannot hold.
var wrongValue = regexp.MustCompile(`invalid value for (uint32|double) field (\w+): (.*)`)

// notJSON refuses a body. A number that someone typed wrongly is named by its field, and not by its place in the JSON.
func notJSON(err error) error {
	wrong := wrongValue.FindStringSubmatch(err.Error())
	switch {
	case wrong == nil:
		return invalid("the body is not this call's JSON: %v", err)
	case wrong[1] == "uint32":
		return invalid("%s is %.64s: give a whole number above 0, of at most 4,294,967,295", wrong[2], wrong[3])
	}
	return invalid("%s is %.64s: give a number", wrong[2], wrong[3])
}

func setField(message protoreflect.Message, name, text string) error {
	field := message.Descriptor().Fields().ByJSONName(name)
	if field == nil || field.Message() != nil {
		return invalid("this call has no parameter %.64q", name)
	}
	value := protoreflect.ValueOfString(text)
	right := utf8.ValidString(text)
	switch field.Kind() {
	case protoreflect.BoolKind:
		b, err := strconv.ParseBool(text)
		value = protoreflect.ValueOfBool(b)
		right = err == nil
	case protoreflect.Uint32Kind:
		n, err := strconv.ParseUint(text, 10, 32)
		value = protoreflect.ValueOfUint32(uint32(n))
		right = err == nil
	}
	switch {
	case !right:
		return invalid("%s is %.64q, which is not a %s", name, text, field.Kind())
	case field.IsList():
		message.Mutable(field).List().Append(value)
	default:
		message.Set(field, value)
	}
	return nil
}
