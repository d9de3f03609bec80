//! Taking Arrow data from any library, through the PyCapsule interface, without copying it.

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{ArrayReader, ArrayRef, RecordBatch, RecordBatchReader, make_array};
use arrow_schema::{ArrowError, Field, SchemaRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

/// Returns the schema and the batches of a table.
pub fn batches(table: &Bound<'_, PyAny>) -> PyResult<(SchemaRef, Vec<RecordBatch>)> {
    let reader = RecordBatchStreamReader::try_new(stream(table)?).map_err(refused)?;
    Ok((reader.schema(), reader.collect::<Result<_, _>>().map_err(refused)?))
}

/// Returns the description and the chunks of a column.
pub fn chunks(column: &Bound<'_, PyAny>) -> PyResult<(Field, Vec<ArrayRef>)> {
    if column.hasattr("__arrow_c_stream__")? {
        let reader = ArrayStreamReader::try_new(stream(column)?).map_err(refused)?;
        let field = reader.field().as_ref().clone();
        return Ok((field, reader.collect::<Result<_, _>>().map_err(refused)?));
    }
    let capsules: (Bound<'_, PyCapsule>, Bound<'_, PyCapsule>) =
        column.call_method0("__arrow_c_array__")?.extract()?;
    let schema = capsules.0.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
    let array = capsules.1.pointer_checked(Some(c"arrow_array"))?.cast::<FFI_ArrowArray>();
    // SAFETY: capsules of these names hold these structs, and both are alive. The array is moved
    // out and marked as released, as the interface asks; the schema is only read.
    let (field, data) = unsafe {
        let schema = schema.as_ref();
        (Field::try_from(schema), from_ffi(FFI_ArrowArray::from_raw(array.as_ptr()), schema))
    };
    Ok((field.map_err(refused)?, vec![make_array(data.map_err(refused)?)]))
}

fn stream(object: &Bound<'_, PyAny>) -> PyResult<FFI_ArrowArrayStream> {
    let capsule = object.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: a capsule of this name holds this struct. It is moved out and marked as released.
    Ok(unsafe { FFI_ArrowArrayStream::from_raw(stream.cast().as_ptr()) })
}

fn refused(error: ArrowError) -> PyErr {
    PyValueError::new_err(format!("the Arrow data cannot be read: {error}"))
}
