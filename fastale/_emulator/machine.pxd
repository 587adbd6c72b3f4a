"""csrc/games/, whose headers say what each function does. Only emulator.pyx is linked with it."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libcpp.string cimport string


cdef extern from "csrc/games/machine.h" nogil:
    enum:
        FA_TWISTER_WORDS
        FA_MODE_RANGES
        FA_MOST_STATE_BYTES
        FA_WITH_GENERATOR
        FA_EXACT
        FA_OWN_COUNTERS
        FA_FIRST_PADDLE

    ctypedef enum fa_dialect:
        FA_LIBSTDCXX
        FA_LIBCXX

    ctypedef struct fa_twister:
        uint32_t oldest

    ctypedef struct fa_mode_range:
        int last

    ctypedef struct fa_game:
        int cartridge
        uint32_t minimal_actions
        bint pal, ignores_fire
        int controller
        int32_t paddle_max
        fa_mode_range modes[3]

    ctypedef struct fa_options:
        double stickiness
        int32_t frame_skip, frame_limit, reward_min, reward_max, paddle_min, paddle_max
        uint32_t console_seed
        bint truncates_on_lost_life, single_precision_paddles

    ctypedef struct fa_sticky:
        fa_twister generator
        int32_t action
        float strength

    ctypedef struct fa_panel:
        fa_sticky sticky
        int32_t frame_number, episode_frame_number, mode, difficulty

    ctypedef struct fa_frame_counts:
        uint64_t fast, general, drawn, recalled

    ctypedef struct fa_program
    ctypedef struct fa_machine

    void fa_twister_seed(fa_twister *, uint32_t seed)

    const fa_game *fa_game_named(const char *name)
    int fa_screen_height(const fa_game *)
    bint fa_offers_mode(const fa_game *, int32_t)
    bint fa_offers_difficulty(const fa_game *, int32_t)
    bint fa_resets_draw(const fa_game *)
    int32_t fa_rollover(const fa_game *)

    void fa_machines_init()
    int fa_cartridge_named(const char *name)
    const char *fa_cartridge_name(int kind)
    fa_program *fa_program_new(const fa_game *, const char *md5, const uint8_t *, size_t, bint)
    bint fa_program_has_jit(const fa_program *)
    void fa_program_free(fa_program *)
    fa_machine *fa_machine_new(const fa_program *, const char *raster)
    const char *fa_raster_name(const fa_machine *)
    fa_options *fa_options_of(fa_machine *)
    fa_panel *fa_panel_of(fa_machine *)
    fa_frame_counts fa_frames_of(const fa_machine *)

    bint fa_load_rom(fa_machine *, uint32_t seed)
    bint fa_reset(fa_machine *)
    void fa_stick(fa_machine *, int action, float strength)
    int32_t fa_play_frame(fa_machine *)
    int32_t fa_step(fa_machine *, int action, float strength)
    void fa_poke(fa_machine *, int address, uint8_t value)
    void fa_follow(fa_machine *, const uint8_t *ram, bint afresh)

    bint fa_game_over(const fa_machine *)
    bint fa_truncated(const fa_machine *)
    int32_t fa_lives_left(const fa_machine *)
    int32_t fa_points_won(const fa_machine *, int32_t reward)
    bint fa_points(const fa_machine *, int64_t *points)
    const uint8_t *fa_ram(const fa_machine *)
    const uint8_t *fa_pixels(fa_machine *, bint behind)
    uint8_t *fa_overwrite_pixels(fa_machine *, bint behind)
    bint fa_take_changes(fa_machine *, const void *reader, uint8_t *rows)

    size_t fa_write_state(const fa_machine *, int flags, fa_dialect, uint8_t *out)
    const char *fa_read_state(fa_machine *, int flags, const uint8_t *, size_t, fa_dialect *found)


cdef extern from "_emulator/states.hpp" namespace "fastale" nogil:
    cdef cppclass State:
        State()
        bint empty() const
        void clear()
        size_t nbytes() const

    cdef cppclass StoredState:
        StoredState()
        string state, screens

    cdef cppclass Copier:
        void save(fa_machine *, State &) except +
        void load(fa_machine *, const State &)
