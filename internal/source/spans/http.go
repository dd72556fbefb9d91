package spans

import (
	"bytes"
	"compress/gzip"
	"errors"
	"mime"
	"net/http"
	"os"
	"strings"
	"sync"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const (
	tracesPath   = "/v1/traces"
	jsonType     = "application/json"
	protobufType = "application/x-protobuf"
)

// format is one of OTLP's two encodings. A reply has that of its request.
type format struct {
	decode  func([]byte) (ptrace.Traces, error)
	encode  func(proto.Message) ([]byte, error)
	success string
}

var formats = map[string]format{
	jsonType:     {decodeBody, protojson.Marshal, "{}"},
	protobufType: {decodeProtobuf, proto.Marshal, ""},
}

// httpCodes are for the refusals that gRPC shares. Senders retry 503, and none of the others.
var httpCodes = map[codes.Code]int{
	codes.InvalidArgument:   http.StatusBadRequest,
	codes.Unauthenticated:   http.StatusUnauthorized,
	codes.PermissionDenied:  http.StatusForbidden,
	codes.ResourceExhausted: http.StatusRequestEntityTooLarge,
}

var tooLarge = status.Newf(codes.ResourceExhausted, "the request is over the limit of %d MiB: send smaller batches", RequestLimit>>20)

func mediaType(request *http.Request) string {
	name, _, _ := mime.ParseMediaType(request.Header.Get("Content-Type"))
	return name
}

func (r *Receiver) serveHTTP(w http.ResponseWriter, request *http.Request) {
	name, encoding := mediaType(request), strings.ToLower(request.Header.Get("Content-Encoding"))
	f, known := formats[name]
	switch {
	case request.URL.Path != tracesPath:
		r.reply(w, request, http.StatusNotFound, status.New(codes.NotFound, "only spans are taken, at "+tracesPath))
	case request.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		r.reply(w, request, http.StatusMethodNotAllowed, status.New(codes.Unimplemented, "spans are sent by POST"))
	case !known:
		r.reply(w, request, http.StatusUnsupportedMediaType,
			status.New(codes.InvalidArgument, "Content-Type must be "+protobufType+" or "+jsonType))
	case encoding != "" && encoding != "identity" && encoding != "gzip":
		r.reply(w, request, http.StatusUnsupportedMediaType, status.New(codes.InvalidArgument, "Content-Encoding must be gzip, or none"))
	default:
		body := bodies.Get().(*bytes.Buffer)
		defer bodies.Put(body)
		why := readBody(body, w, request, encoding == "gzip")
		if why == nil {
			why = r.accept(request.Context(), body.Bytes(), f.decode)
		}
		if why != nil {
			r.refuseHTTP(w, request, why)
			return
		}
		w.Header().Set("Content-Type", name)
		_, _ = w.Write([]byte(f.success)) // The spans are taken, whether or not the sender hears so.
	}
}

// bodies can be used again, since pdata copies what it decodes.
var bodies = sync.Pool{New: func() any { return &bytes.Buffer{} }}

func readBody(body *bytes.Buffer, w http.ResponseWriter, request *http.Request, compressed bool) *status.Status {
	if request.ContentLength > RequestLimit {
		return tooLarge
	}
	source := http.MaxBytesReader(w, request.Body, RequestLimit)
	if compressed {
		unpacked, err := gzip.NewReader(source)
		if err != nil {
			return whyUnread(err)
		}
		source = http.MaxBytesReader(w, unpacked, RequestLimit)
	}
	body.Reset()
	body.Grow(int(max(request.ContentLength, 0)) + bytes.MinRead)
	_, err := body.ReadFrom(source)
	return whyUnread(err)
}

// whyUnread is nil for no error.
func whyUnread(err error) *status.Status {
	switch _, over := errors.AsType[*http.MaxBytesError](err); {
	case over:
		return tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return status.New(codes.Unavailable, "the request took too long to arrive")
	case err != nil:
		return status.New(codes.InvalidArgument, "the body is cut off, or is not the gzip that it claims to be")
	}
	return nil
}

func (r *Receiver) refuseHTTP(w http.ResponseWriter, request *http.Request, why *status.Status) {
	code, final := httpCodes[why.Code()]
	if !final {
		code = http.StatusServiceUnavailable
	}
	if code == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	r.reply(w, request, code, why)
}

// reply sends a refusal as OTLP prescribes: a Status, in the request's encoding.
func (r *Receiver) reply(w http.ResponseWriter, request *http.Request, code int, why *status.Status) {
	r.noteRefusal(why)
	name := mediaType(request)
	if name != protobufType {
		name = jsonType
	}
	message := why.Proto()
	message.Message = strings.ToValidUTF8(message.Message, "?")
	body, _ := formats[name].encode(message) // Only text that is not UTF-8 can fail.
	w.Header().Set("Content-Type", name)
	w.WriteHeader(code)
	_, _ = w.Write(body)
}
