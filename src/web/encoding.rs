//! Questions, answers and errors as JavaScript values.

use serde::{Serialize, Serializer};
use serde_json::Value;
use wasm_bindgen::JsValue;

use crate::base::error::Error;
use crate::query::{Column, Encoding};

/// By way of JSON, since serde-wasm-bindgen looks only at the fields that it knows and would pass over a misspelt one.
pub(super) fn options(value: &JsValue) -> Result<Value, Error> {
    let text = js_sys::JSON::stringify(value).ok().and_then(|text| text.as_string());
    text.and_then(|text| serde_json::from_str(&text).ok()).ok_or_else(|| Error::usage("the options are not plain data"))
}

impl Encoding for JsValue {
    fn encode(answer: &impl Serialize) -> Result<Self, String> {
        answer.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).map_err(|error| error.to_string())
    }
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        // An offset that a damaged file made up can be too large for a JavaScript number.
        let offset = error.offset.filter(|offset| *offset < 1 << f64::MANTISSA_DIGITS);
        Self::encode(&Error { offset, ..error }).unwrap_or_else(Self::from)
    }
}

macro_rules! typed_arrays {
    ($($number:ty => $array:ident,)*) => {$(
        impl Serialize for Column<$number> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serde_wasm_bindgen::preserve::serialize(&js_sys::$array::from(&self.0[..]), serializer)
            }
        }
    )*};
}

typed_arrays! {
    u8 => Uint8Array,
    u32 => Uint32Array,
    f32 => Float32Array,
    f64 => Float64Array,
}
