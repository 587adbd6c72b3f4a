# Plays a demo's action codes, one a frame, on an episode. Long stretches heed Ctrl-C.


def play_from(Episode episode not None, EmulatorState state not None):
    """Goes to an emulator's state, for the functions below to play on from."""
    with nogil:
        episode.emulator.load(state.saved)
        episode.arrive(progress_at(0, 0))


def abandon(Episode episode not None):
    """Leaves the episode without a game."""
    episode.abandon()


def play_blind(Episode episode not None, const uint8_t[::1] codes):
    """Plays frames that nobody watches."""
    cdef Py_ssize_t start
    for start in range(0, len(codes), FRAMES_BETWEEN_SIGNALS):
        with nogil:
            episode.play_blind(&codes[start], min(FRAMES_BETWEEN_SIGNALS, codes.shape[0] - start))
        check_interrupt()


def play_opening(Episode episode not None, const uint8_t[::1] codes):
    """Plays the frames of a recorded reset, and begins the observer as that reset would."""
    cdef int watched = episode.watched_opening(len(codes))
    cdef Py_ssize_t blind = len(codes) - watched
    play_blind(episode, codes[:blind])
    episode.finish_opening(&codes[blind] if watched else NULL, watched)


def play_watched(Episode episode not None, const uint8_t[::1] codes):
    """Plays steps for the observer. If they do not come out even, the first is short."""
    cdef Py_ssize_t done = 0, pause
    cdef int frames, skip = episode.config.frame_skip
    while done < codes.shape[0]:
        pause = min(done + FRAMES_BETWEEN_SIGNALS, codes.shape[0])
        with nogil:
            while done < pause:
                frames = (codes.shape[0] - done) % skip or skip
                episode.play_watched(&codes[done], frames)
                done += frames
        check_interrupt()


def trace_steps(Episode episode not None, const uint8_t[::1] codes, int frames):
    """Plays steps of `frames` codes until game over. Gives their rewards, points and RAM hashes."""
    cdef Py_ssize_t done = 0, first, steps = len(codes) // frames
    cdef Py_ssize_t stretch = FRAMES_BETWEEN_SIGNALS // frames + 1
    cdef double[::1] rewards = np.zeros(steps), points = np.zeros(steps)
    cdef double before
    cdef uint8_t[:, ::1] rams = np.zeros((stretch, RAM_BYTES), np.uint8)
    hashes = np.zeros(steps, np.uint32)
    while done < steps and not episode.game_over():
        first = done
        with nogil:
            while done < min(first + stretch, steps) and not episode.game_over():
                before = episode.score()
                rewards[done] = episode.play_blind(&codes[done * frames], frames)
                points[done] = episode.score() - before
                memcpy(&rams[done - first, 0], episode.ram(), RAM_BYTES)
                done += 1
        hashes[first:done] = [zlib.crc32(ram) for ram in rams.base[:done - first]]
        check_interrupt()
    return rewards.base[:done], points.base[:done], hashes[:done]


def screens_ahead(Episode episode not None, const uint8_t[::1] codes):
    """The present screen's palette indices, and then those after each of a few frames."""
    cdef uint8_t[:, :, ::1] seen = np.empty(
        (len(codes) + 1, episode.rom.height, FA_SCREEN_WIDTH), np.uint8
    )
    cdef Py_ssize_t i
    for i in range(len(seen)):
        if i:
            episode.play_blind(&codes[i - 1], 1)
        memcpy(&seen[i, 0, 0], episode.screen(), seen.strides[0])
    return seen.base


def ram_hash(Episode episode not None):
    """What trace_steps() would give for the present RAM."""
    return zlib.crc32(episode.ram()[:RAM_BYTES])


def is_game_over(Episode episode not None):
    return <bint>episode.game_over()
