# The messages between Tenon's processes, which travel by Cap'n Proto's two-party RPC.
#
# A server's bootstrap capability is a Target that stands for the whole process. Ask it to `resolve`
# a path, and the reply has the Target of that object.
#
# Within one version, fields and operations are only ever added, and a server answers an operation
# that it does not know with an error. A change that older programs cannot follow raises `version`.
@0xd3a1c6f08e5b7249;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("tenon::wire");

const version :UInt32 = 1;

# Stands for one object, function or future. Holding the capability keeps that alive.
interface Target {
  request @0 (request :Request) -> (reply :Reply);
}

struct Request {
  operation @0 :Operation;
  name @1 :Text;
  arguments @2 :Payload;

  # A request that has not begun after this many nanoseconds is not run. Zero means no limit.
  timeout @3 :UInt64;

  # Lets a callback run on the thread that is waiting for the call which caused it. An outermost
  # request has 48 random bits followed by 1 in the lowest 16. A request that is made while serving
  # another has that one's number plus one. Zero means none.
  chain @4 :UInt64;

  # Asks the child process of an isolated plugin to use its main thread. Servers ignore it.
  isForMainThread @5 :Bool;
}

# Each comment gives the meaning of `name`, then the arguments in brackets, then the result.
enum Operation {
  hello @0;      # For the process. [the client's version] -> the server's version
  call @1;       # A method. [its arguments] -> its result. A function or a future takes no name.
  get @2;        # A property, a link or a child. -> its value
  set @3;        # A property or a link. [the value]
  setText @4;    # A property or a link. [the value as text]
  notify @5;     # A property, whose change is to be announced.
  freeze @6;     # Holds announcements back until `thaw`, or until the capability is released.
  thaw @7;
  emit @8;       # A signal. [the detail or "", the signal's arguments...] -> the emission's result
  connect @9;    # A signal. [handler, detail or "", after, queued] -> a function that disconnects
                 # when it is called or released. The handler takes the signal's arguments.
  deliver @10;   # For a handler. [the signal's arguments] -> none, or [outcome, result], where the
                 # outcome is 0 if the handler ran, 1 if it was skipped, 2 if it stops the emission
  post @11;      # As `deliver`, but the sender does not wait. Posts run in the order of sending.
  state @12;     # -> a map of the object's whole state
  start @13;
  stop @14;
  members @15;   # -> a list of [kind, access, name, signature, origin, description, default,
                 # minimum, maximum], which are the fields of tn_member_info
  path @16;      # -> the object's path, or "" if it has none that the client may see
  parent @17;    # -> the parent, or none
  resolve @18;   # A path, from the object or, for the process, from the served root. -> the object
  letGo @19;     # [how many times the reference has arrived, a function or none] -> true if the
                 # object lives on. The capability stops keeping the object alive, until it is sent
                 # again. The function is posted to when the object is destroyed.
  manage @20;    # For the process. -> its manager, whose methods load and reload plugins
  isolation @21; # Private to a host and its own child processes.
}

struct Reply {
  union {
    result @0 :Payload; # It has one value.
    error :group {
      code @1 :UInt32; # A tn_status.
      message @2 :Text;
    }
  }

  # The contents that the request's writable arrays now have, in the order of a depth-first walk.
  buffers @3 :List(Data);
}

struct Payload {
  values @0 :List(Value);
  shapes @1 :List(Text); # Signatures, such as "struct<Point>{x:f32,y:f32}".
  references @2 :List(Reference);

  # For a function, a description is its signature. For an object, it lists the members of the type
  # and its ancestors, as a manifest's records do. A client may ignore it, and ask for `members`.
  descriptions @3 :List(Data);
}

struct Reference {
  target @0 :Target;
  kind @1 :Kind;
  description @2 :UInt32; # An index in `descriptions`. The receiver's own targets need none.

  enum Kind {
    object @0;
    function @1;
    future @2;
  }
}

# Arguments are converted as in any dynamic call, so a map with text keys serves for a struct.
struct Value {
  # One more than an index in `shapes`, or zero for none. Fields and a variant must have a shape.
  # A number with a shape is an enumerator, or the ticks of a duration or a time.
  shape @0 :UInt32;

  union {
    none @1 :Void;
    bool @2 :Bool;
    int @3 :Int64;
    uint @4 :UInt64;
    float @5 :Float64;
    text @6 :Data;
    array :group {
      bytes @7 :Data; # Packed numbers, with the lowest byte first.
      number @8 :Number;
      isWritable @9 :Bool;
    }
    list @10 :List(Value);
    map @11 :List(Value);    # Each key is followed by its value.
    fields @12 :List(Value); # The fields of a struct or a record, in the order of its shape.
    variant :group {
      value @13 :Value;
      index @14 :UInt32;
    }
    reference @15 :UInt32; # An index in `references`.
  }

  enum Number {
    i8 @0;
    i16 @1;
    i32 @2;
    i64 @3;
    u8 @4;
    u16 @5;
    u32 @6;
    u64 @7;
    f32 @8;
    f64 @9;
  }
}
