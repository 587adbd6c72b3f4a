# Turns a batch's outcome records into Gymnasium's vector results: arrays, and masks for infos.
# Every worker waits while this runs, and on cold caches NumPy takes ten times as long.

cdef Field REWARD = Field(OUTCOME.dtype, "reward")
cdef Field TERMINATED = Field(OUTCOME.dtype, "terminated")
cdef Field TRUNCATED = Field(OUTCOME.dtype, "truncated")
SCORED = (REWARD, TERMINATED, TRUNCATED)


cdef inline const Outcome *record_at(cnp.ndarray records, Py_ssize_t index) noexcept:
    return <const Outcome *>(records.data + index * cnp.PyArray_ITEMSIZE(records))


cdef cnp.ndarray column(Field field, cnp.ndarray records, cnp.ndarray mask=None):
    """The field's value in each record, or zero where the mask is false."""
    cdef cnp.npy_intp[3] shape
    cdef int axes = records.ndim
    memcpy(shape, records.shape, axes * sizeof(cnp.npy_intp))
    if field.type == cnp.NPY_UINT8:
        shape[axes] = field.nbytes
        axes += 1
    cdef cnp.ndarray values = cnp.PyArray_EMPTY(axes, shape, field.type, 0)
    cdef const char *value = records.data + field.offset
    cdef Py_ssize_t i, stride = cnp.PyArray_ITEMSIZE(records)
    cdef size_t size = field.nbytes
    for i in range(cnp.PyArray_SIZE(records)):
        if mask is not None and not mask.data[i]:
            memset(values.data + i * size, 0, size)
        elif field.type == cnp.NPY_BOOL:
            values.data[i] = value[0] != 0
        elif size == 8:  # a constant size needs no call
            memcpy(values.data + i * 8, value, 8)
        else:
            memcpy(values.data + i * size, value, size)
        value += stride
    return values


cdef cnp.ndarray own_mask(cnp.ndarray records, cnp.ndarray mask):
    """A copy of the mask, or without one, a true for each record."""
    cdef cnp.ndarray copy = cnp.PyArray_EMPTY(1, records.shape, cnp.NPY_BOOL, 0)
    if mask is None:
        memset(copy.data, 1, records.shape[0])
    else:
        memcpy(copy.data, mask.data, records.shape[0])
    return copy


def scored(cnp.ndarray records not None):
    """The rewards, and the terminated and truncated flags."""
    return column(REWARD, records), column(TERMINATED, records), column(TRUNCATED, records)


def narrow(dict fields not None, cnp.ndarray records not None, dict arrays not None):
    """Casts each named field of a row of records into the array of that name."""
    cdef Field field
    cdef cnp.ndarray array
    cdef Py_ssize_t i, count = records.shape[0]
    cdef size_t size
    cdef const char *value
    cdef double number
    for name, field in fields.items():
        array = arrays[name]
        size = 4 if cnp.PyArray_TYPE(array) in (cnp.NPY_INT32, cnp.NPY_FLOAT32) else field.nbytes
        if <size_t>cnp.PyArray_NBYTES(array) != count * size or not cnp.PyArray_ISCARRAY(array):
            raise ValueError(f"{name} needs a contiguous array of {count} rows")
        for i in range(count):
            value = <const char *>record_at(records, i) + field.offset
            if size != 4:
                memcpy(array.data + i * size, value, size)
                continue
            if field.type == cnp.NPY_FLOAT64:
                number = (<const double *>value)[0]
            else:
                number = value[0] if field.type == cnp.NPY_BOOL else (<const int64_t *>value)[0]
            if cnp.PyArray_TYPE(array) == cnp.NPY_FLOAT32:
                (<float *>array.data)[i] = number
            else:
                (<int32_t *>array.data)[i] = <int64_t>number


def any_ended(cnp.ndarray records not None):
    cdef Py_ssize_t i
    for i in range(cnp.PyArray_SIZE(records)):
        if record_at(records, i).terminated or record_at(records, i).truncated:
            return True
    return False


def add_objects(dict info, key, values, mask):
    """Adds one value for each true entry of the mask."""
    objects = info[key] = np.full(len(mask), None, object)
    info[f"_{key}"] = mask.copy()
    for row, value in zip(np.flatnonzero(mask).tolist(), values, strict=True):
        objects[row] = value


def vector_info(
    OutcomeSpec spec not None, cnp.ndarray records not None, cells, cnp.ndarray mask,
    bint every_key=False,
):
    """The info for a row of records. The mask, if any, is a contiguous bool for each.

    `cells` has one for each record that the mask keeps, or is None. A key that no record has is
    left out, unless `every_key`.
    """
    cdef dict info = {}
    cdef cnp.ndarray shown
    cdef Field key
    for key in spec.keys:
        if key.shown_with is None:
            shown = own_mask(records, mask)
        else:
            shown = column(key.shown_with, records, mask)
            if not every_key and memchr(shown.data, 1, records.shape[0]) == NULL:
                continue
        if key.labels is None:
            info[key.name], info[key.mask_name] = column(key, records, shown), shown
        else:
            labels = [key.value(record_at(records, row)) for row in np.flatnonzero(shown)]
            add_objects(info, key.name, labels, shown)
    if spec.with_episode:
        shown = column(ENDS_GAME, records, mask)
        if every_key or memchr(shown.data, 1, records.shape[0]) != NULL:
            info["episode"], info["_episode"] = (statistics := {}), shown
            for name, key in STATISTICS.items():
                statistics[name], statistics[f"_{name}"] = column(key, records, shown), shown.copy()
    if cells is not None:
        add_objects(info, CELL_KEY, cells, own_mask(records, mask))
    return info
