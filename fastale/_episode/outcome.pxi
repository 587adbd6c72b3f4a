# What a reset or a step reports.


@cython.final
cdef class Field:
    """Field(dtype, name, labels=None, shown_with=None)"""

    def __init__(self, dtype, name, labels=None, shown_with=None):
        kind, self.offset = dtype.fields[name]
        self.name, self.mask_name = name, f"_{name}"
        self.dtype = np.dtype(bool) if kind.itemsize == 1 else kind
        self.type, self.nbytes = self.dtype.base.num, kind.itemsize
        self.labels = labels
        self.shown_with = shown_with and Field(dtype, shown_with)

    cdef value(self, const Outcome *record):
        cdef const uint8_t *at = <const uint8_t *>record + self.offset
        if self.labels is not None:
            return self.labels[at[0]]
        if self.type == cnp.NPY_BOOL:
            return at[0] != 0
        if self.type == cnp.NPY_FLOAT64:
            return (<const double *>at)[0]
        if self.type != cnp.NPY_UINT8:
            return (<const int64_t *>at)[0]
        cdef cnp.ndarray array = np.empty(self.nbytes, np.uint8)
        memcpy(array.data, at, self.nbytes)
        return array


@cython.final
cdef class OutcomeSpec:
    """OutcomeSpec(dtype, keys, with_episode=False)"""

    def __init__(self, dtype, keys, with_episode=False):
        self.dtype, self.keys, self.with_episode = dtype, tuple(keys), with_episode
        self._blank = {key.name: None for key in self.keys if (<Field?>key).shown_with is None}

    def with_keys(self, *names):
        """This one, with more of Outcome's own fields in its infos, or with "episode"."""
        if not names:
            return self
        more = [Field(DTYPE, name) for name in names if name != "episode"]
        return OutcomeSpec(self.dtype, (*self.keys, *more), self.with_episode or "episode" in names)

    def flat_fields(self):
        """The keys that hold numbers, by name. Those of "episode" are named as in "episode.r"."""
        fields = {key.name: key for key in self.keys if key.labels is None}
        if self.with_episode:
            fields |= {f"episode.{name}": key for name, key in STATISTICS.items()}
            fields["_episode"] = ENDS_GAME
        return fields

    def record_from(self, values):
        """The record, as an array without axes, that values_in() took apart."""
        cdef cnp.ndarray record = record_of(values, self.dtype)
        cdef Field key
        for key in self.keys:
            if key.labels is not None and <uint8_t>record.data[key.offset] >= len(key.labels):
                raise ValueError(f"the saved {key.name} is out of range")
        return record

    cdef dict info(self, const Outcome *record, bytes cell):
        cdef dict info = self._blank.copy()  # a new dict would have to grow on the way
        cdef Field key
        for key in self.keys:
            if key.shown_with is None or key.shown_with.value(record):
                info[key.name] = key.value(record)
        if self.with_episode and record.ends_game:
            info["episode"] = {name: (<Field>key).value(record) for name, key in STATISTICS.items()}
        if cell is not None:
            info[CELL_KEY] = cell
        return info


cdef Outcome sample
cdef object DTYPE = np.asarray(<Outcome[:1]>&sample).dtype
_KEYS = ("lives", "episode_frame_number", "frame_number", "raw_reward", "score", "game_over")
CELL_KEY = "cell"
ENDS_GAME = Field(DTYPE, "ends_game")
STATISTICS = {"r": Field(DTYPE, "whole_score"), "l": Field(DTYPE, "whole_frames")}
OUTCOME = OutcomeSpec(DTYPE, [Field(DTYPE, name) for name in _KEYS])
