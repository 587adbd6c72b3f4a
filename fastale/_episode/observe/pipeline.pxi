# The fused pixel path, for people who drive an ALEInterface themselves.


def gray_palette(game):
    """ALE's gray for each of a game's 256 palette indices, for `ops.grayscale`."""
    return rom_of(games.find(game)).palette.gray.copy()


cdef class Pipeline:
    """Pipeline(ale, preset="gymnasium", **options)

    Turns the screens of an ALEInterface into observations, under Config's pixel options.
    Call `reset()` after `ale.reset_game()`. In each step, call `capture()` after the frames to
    pool and then `observe()`.
    """

    cdef readonly object config
    cdef Source emulator
    cdef Observer observer
    cdef Guard guard
    cdef bint started

    def __cinit__(self, ale, preset="gymnasium", **options):
        known_options(options, PIXEL_OPTIONS)
        # The caller picks the frames, so no rule of a step limits the pool.
        self.config = configure(preset, {"final_frame": "last"}, options)
        self.emulator, self.guard = Borrowed(ale), Guard("Pipeline")
        self.observer = observer_for(self.emulator.rom, self.config)

    @property
    def shape(self):
        return self.observer.shape

    @property
    def dtype(self):
        return self.observer.dtype

    cdef emit(self, out, bint restart):
        cdef cnp.ndarray array = (
            self.observer.empty() if out is None else writable_array(out, self.shape, self.dtype)
        )
        cdef uint8_t *pixels = <uint8_t *>array.data
        self.guard.enter()
        try:
            if restart:
                self.observer.watch_alone(self.emulator)
            self.started = True
            with nogil:
                if restart:
                    self.observer.begin()
                else:
                    self.observer.advance(NULL)
                self.observer.write(pixels)
        finally:
            self.guard.leave()
        return array if out is None else out

    def reset(self, *, out=None):
        """Starts a new stack from the current screen, and returns it."""
        return self.emit(out, True)

    def capture(self):
        """Takes the current screen as one of the `pool_size` to pool, in place of the oldest."""
        self.guard.enter()
        try:
            self.observer.watch(self.emulator, NULL)
        finally:
            self.guard.leave()

    def observe(self, *, out=None):
        """Pools the captured screens into a new frame, and returns the stack."""
        if not self.started:
            raise ResetNeeded("call reset() first")
        return self.emit(out, False)
