// What the source uses of JavaScript's library (see `lib` in tsconfig.json) and Node 20 lacks.
import "core-js/es/array/from-async.js";
import "core-js/es/iterator/index.js";
import "core-js/es/map/group-by.js";
import "core-js/es/object/group-by.js";
import "core-js/es/promise/with-resolvers.js";
import "core-js/es/set/index.js";
