/* The games, one row each. A file defines the two macros and then includes this one.

       BY_FORMULA(name, score, lives, over, in_mode, fields...)
       BY_FUNCTION(name, in_mode, fields...)      own_rules.h has the function judge_<name>

   `score`, `lives`, `over` and `in_mode` are expressions, for which see notation.h. The last holds once the
   game's menu shows `mode`. The fields are those of fa_game, from `cartridge` on.

   What each byte of a game's RAM means was found by ALE's contributors. */
BY_FUNCTION(adventure, ((ram[93] >> 1) & 3) == mode, FA_4K, "RO", 1, ALL, .pal = true, .modes = {{0, 2, 1}},
    .difficulties = "0123", .lives_of = adventure_lives, .menu = FA_RANDOM_SELECTS)
BY_FORMULA(air_raid, d(40, 41, 42), 1, ram[39] == 255,
    ram[42] == mode, FA_4K, "RSO", 1, SIDEWAYS_AND_FIRE, .pal = true, .modes = {{1, 8, 1}}, .hold = 10,
    .before = {{FA_SELECT, 20}}, .start = {{FA_FIRE, 1}})
BY_FORMULA(alien, p(3, 5, 7, 9, 11) * 10, lo(64), L == 0,
    ram[1] == mode, FA_4K, "RSOL", 3, ALL, .modes = {{0, 3, 1}}, .hold = 1, .difficulties = "0123")
BY_FORMULA(amidar, d(91, 90, 89), lo(86), ram[86] == 0x80,
    NO_MENU, FA_4K, "RSOL", 3, FOUR_WAYS_AND_FIRE, .difficulties = "03", .loads_with_switches = 3)
BY_FORMULA(assault, d(0, 1, 2), ram[101], L == 0,
    NO_MENU, FA_4K, "RSOL", 4, SIDEWAYS_AND_FIRE | ONE(UP))
BY_FORMULA(asterix, d(94, 95, 96), lo(83), L == 1 && ram[71] == 1,
    NO_MENU, FA_F8, "RSOL", 3, EIGHT_WAYS, .start = {{FA_FIRE, 1}})
BY_FORMULA(asteroids, d(61, 62) * 10, hi(60), L == 0,
    ram[0] == mode, FA_F8, "RSOL", 4,
    ALL & ~(ONE(DOWNRIGHT) | ONE(DOWNLEFT) | ONE(DOWNRIGHTFIRE) | ONE(DOWNLEFTFIRE)), .hides_hmove = true,
    .pays_across_rollover = true, .modes = {{0, 31, 1}, {128, 128, 1}}, .hold = 2, .difficulties = "03",
    .rolls_over_at = 100000)
BY_FORMULA(atlantis, d(33, 35, 34) * 100, ram[113], L == 255,
    ram[13] == mode, FA_4K, "RSOL", 6, ONE(NOOP) | ONE(FIRE) | ONE(RIGHTFIRE) | ONE(LEFTFIRE), .freezes = true,
    .modes = {{0, 3, 1}}, .hold = 2, .rolls_over_at = 100000000)
BY_FORMULA(atlantis2, d(35, 34, 33), ram[113], L == 255,
    NO_MENU, FA_4K, "RSO", 0, ONE(NOOP) | ONE(FIRE) | ONE(RIGHTFIRE) | ONE(LEFTFIRE), .freezes = true)
BY_FUNCTION(backgammon, ram[92] == 3, FA_4K, "RO", 1, ONE(FIRE) | ONE(RIGHT) | ONE(LEFT),
    .controller = FA_FIRST_PADDLE, .paddle_max = 1000000, .hold = 1, .difficulties = "3")
BY_FORMULA(bank_heist, d(88, 89, 90), ram[85], L == 0 && ram[78] == 1,
    ram[0] == mode, FA_4K, "RSOL", 5, ALL, .modes = {{0, 28, 4}}, .hold = 1, .difficulties = "0123")
BY_FORMULA(basic_math, d(4), 1, ram[6],
    ram[69] == mode, FA_2K, "RSO", 1, FOUR_WAYS | ONE(FIRE), .modes = {{5, 8, 1}}, .hold = 2, .difficulties = "023")
BY_FORMULA(battle_zone, (digit(hi(30)) * 100 + digit(lo(30)) * 10 + digit(hi(29))) * 1000, lo(58), L == 0,
    ram[33] == mode, FA_F8, "RSOL", 5, ALL, .hides_hmove = true, .modes = {{1, 3, 1}}, .hold = 2)
BY_FORMULA(beam_rider, d(11, 10, 9), ram[5] + 2 == L && ram[12] != 1 ? L : ram[5] + 1, ram[5] == 255,
    NO_MENU, FA_F8, "RSOL", 3, SIDEWAYS_AND_FIRE | ONE(UP) | ONE(UPRIGHT) | ONE(UPLEFT), .difficulties = "01",
    .start = {{FA_RIGHT, 1}})
BY_FORMULA(berzerk, d(93, 94, 95), ram[90] + 1, ram[90] == 255,
    ram[0] == mode, FA_4K, "RSOL", 3, ALL, .modes = {{1, 9, 1}, {16, 18, 1}}, .hold = 2,
    .before = {{FA_IDLE_STEP, 20}})
BY_FORMULA(blackjack, ram[6] == 0x0B && ram[9] == 0xBB ? 0 : d(6, 9), 1, d(6, 9) >= 1000,
    NO_MENU, FA_2K, "RSO", 1, ONE(NOOP) | ONE(FIRE) | ONE(UP) | ONE(DOWN), .controller = FA_FIRST_PADDLE,
    .paddle_max = 795000, .difficulties = "0123")
BY_FORMULA(bowling, d(38, 33), 0, ram[36] > 0x10,
    ram[2] == mode, FA_2K, "RSO", 0, ONE(NOOP) | ONE(FIRE) | ONE(UP) | ONE(DOWN) | ONE(UPFIRE) | ONE(DOWNFIRE),
    .modes = {{0, 4, 2}}, .hold = 2, .difficulties = "01")
BY_FORMULA(boxing, k(18) - k(19), 0, k(18) == 100 || k(19) == 100 || (hi(16) == 0 && ram[17] == 0),
    NO_MENU, FA_2K, "RSO", 0, ALL, .difficulties = "0123")
BY_FORMULA(breakout, lo(76) * 100 + d(77), ram[57], seen(ram[57] == 5) && L == 0,
    ram[50] == mode, FA_2K, "RSOFL", 5, ONE(NOOP) | ONE(FIRE) | ONE(RIGHT) | ONE(LEFT), .controller = FA_FIRST_PADDLE,
    .modes = {{0, 44, 4}}, .hold = 1, .difficulties = "01", .rolls_over_at = 1000)
BY_FORMULA(carnival, d(45, 46) * 10, 0, ram[3] == 0,
    NO_MENU, FA_4K, "RSO", 0, SIDEWAYS_AND_FIRE, .first_line = 26, .height = 214, .rolls_over_at = 100000)
BY_FUNCTION(casino, ram[84] == mode, FA_4K, "RSO", 1, ONE(NOOP) | ONE(FIRE) | ONE(UP) | ONE(DOWN),
    .controller = FA_FIRST_PADDLE, .modes = {{0, 0, 1}, {2, 3, 1}}, .hold = 2, .difficulties = "0123",
    .start = {{FA_NOOP, 60}, {FA_FIRE, 2}})
BY_FORMULA(centipede, d(116, 117, 118), (hi(109) & 7) + 1, ram[38] & 0x40,
    ram[39] == mode, FA_F8, "RSOL", 3, ALL, .never_negative = true, .modes = {{22, 86, 64}}, .hold = 2)
BY_FORMULA(chopper_command, d(108, 110) * 100, lo(100), L == 0,
    ram[96] == mode, FA_4K, "RSOL", 3, ALL, .modes = {{0, 2, 2}}, .hold = 2, .difficulties = "01")
BY_FORMULA(crazy_climber, (ram[5] * 1000 + ram[4] * 100 + ram[3] * 10 + ram[2]) * 100, ram[42], L == 0,
    ram[0] == mode, FA_F8, "RSOL", 5, EIGHT_WAYS, .never_negative = true, .modes = {{0, 3, 1}}, .hold = 2,
    .difficulties = "01")
BY_FORMULA(crossbow, d(11, 12, 13), 1, ram[103] == 0x82,
    ram[13] == mode + 1, FA_F6, "RSO", 1, ALL, .modes = {{0, 6, 2}}, .hold = 2, .difficulties = "01")
BY_FUNCTION(darkchambers, NO_MENU, FA_F6SC, "RO01S", 1, ALL, .hides_hmove = true, .start = {{FA_NOOP, 486}},
    .rolls_over_at = 100000)
BY_FORMULA(defender, n(33, 32, 31, 30, 29, 28), ram[66], L == 0,
    ram[27] == mode, FA_4K, "RSOL", 3, ALL, .modes = {{1, 9, 1}, {16, 16, 1}}, .hold = 2, .difficulties = "01")
BY_FORMULA(demon_attack, ram[1] == 0xAB && ram[3] == 0xCD && ram[5] == 0xEA ? 0 : d(1, 3, 5), ram[114] + 1,
    L == 1 && ram[113] == 0xBD,
    ram[106] == mode, FA_4K, "RSOL", 4, SIDEWAYS_AND_FIRE, .modes = {{1, 7, 2}}, .hold = 1, .difficulties = "01")
BY_FORMULA(donkey_kong, d(7, 8) * 100, ram[35], L == 0 && ram[15] == 3 && ram[11] == 0x1F,
    NO_MENU, FA_4K, "RSOL", 2, ALL)
BY_FORMULA(double_dunk, d(118) - d(119), 0, ram[126] == 0xE7 && (d(118) >= 24 || d(119) >= 24),
    NO_MENU, FA_F6, "RSO", 0, ALL, .modes = {{0, 15, 1}}, .start = {{FA_UPFIRE, 1}}, .menu = FA_OPTION_LINES)
BY_FORMULA(earthworld, d(39), 1, S == 10,
    NO_MENU, FA_F8, "RSO", 1, ALL)
BY_FORMULA(elevator_action, d(7, 8, 9), ram[3], L == 0 && ram[1],
    NO_MENU, FA_F8SC, "RSOL", 4, ALL, .start = {{FA_FIRE, 16}})
BY_FORMULA(enduro, ram[45] ? 300 * ram[45] - 100 - d(44, 43) : 0, 0, ram[47] == 255,
    NO_MENU, FA_4K, "RSO", 0, SIDEWAYS_AND_FIRE | ONE(DOWN) | ONE(DOWNRIGHT) | ONE(DOWNLEFT), .start = {{FA_FIRE, 1}})
BY_FORMULA(entombed, ram[99], 1, (ram[71] & 3) == 0,
    NO_MENU, FA_4K, "RSO", 1, ALL, .difficulties = "02", .start = {{FA_FIRE, 1}, {FA_NOOP, 5}}, .rolls_over_at = 256)
BY_FORMULA(et, d(95, 96, 97), s8(ram[101] + 1), L == 0 && ram[0] == 8,
    ram[106] == mode + 1, FA_F8, "RSLO", 0, ALL, .modes = {{0, 2, 1}}, .hold = 25, .difficulties = "0123")
BY_FORMULA(fishing_derby, d(61) - d(62), 0, ram[61] == 0x99 || ram[62] == 0x99,
    NO_MENU, FA_2K, "RSO", 0, ALL, .difficulties = "0123")
BY_FORMULA(flag_capture, d(106), 1, ram[107] == 0,
    ram[86] == mode, FA_2K, "RSO", 1, ALL, .modes = {{8, 10, 1}}, .hold = 2, .rolls_over_at = 100)
BY_FORMULA(freeway, d(103), 0, ram[22] == 1,
    ram[0] == mode, FA_2K, "RSO", 0, ONE(NOOP) | ONE(UP) | ONE(DOWN), .never_negative = true, .at_most_one = true,
    .modes = {{0, 7, 1}}, .hold = 1, .difficulties = "01", .rolls_over_at = 100)
BY_FORMULA(frogger, d(76, 78), ram[80], L == 255,
    ram[93] == 2 * mode + 1, FA_4K, "RSOL", 4, FOUR_WAYS, .modes = {{0, 2, 1}}, .hold = 2, .difficulties = "01",
    .rolls_over_at = 10000)
BY_FORMULA(frostbite, d(72, 73, 74), lo(76) + 1, L == 1 && ram[113] & 0x80,
    ram[0] == mode, FA_4K, "RSOL", 4, ALL, .modes = {{0, 2, 2}}, .hold = 1)
BY_FORMULA(galaxian, d(44, 45, 46), ram[63] & 0x80 ? 0 : ram[57] + 1, L == 0,
    ram[51] == mode, FA_F8, "RSOL", 3, SIDEWAYS_AND_FIRE, .pays_across_rollover = true, .modes = {{1, 9, 1}}, .hold = 1,
    .difficulties = "01")
BY_FORMULA(gopher, d(48, 49, 50), ones(ram[52] & 7), L == 0,
    ram[83] == mode, FA_4K, "RSOL", 3, SIDEWAYS_AND_FIRE | ONE(UP) | ONE(UPFIRE), .modes = {{0, 2, 2}}, .hold = 5,
    .before = {{FA_RESET, 4}}, .difficulties = "01", .start = {{FA_FIRE, 1}})
BY_FORMULA(gravitar, d(7, 8, 9), ram[1] ? ram[4] + 1 : 6, ram[1] == 1,
    ram[0] == mode, FA_F8, "RSOL", 6, ALL, .modes = {{0, 4, 1}}, .hold = 10, .start = {{FA_FIRE, 16}})
BY_FUNCTION(hangman, ram[110] == mode, FA_4K, "R01O", 1, ALL, .modes = {{0, 3, 1}}, .hold = 2, .difficulties = "01")
BY_FUNCTION(haunted_house, ram[76] == mode, FA_4K, "R0LO", 9, ALL, .modes = {{0, 8, 1}}, .hold = 2,
    .difficulties = "01")
BY_FORMULA(hero, d(55, 56, 57), ram[51], L == 0,
    ram[0] == mode, FA_F8, "RSOL", 4, ALL, .modes = {{0, 4, 1}}, .hold = 1, .tops_out = true)
BY_FORMULA(human_cannonball, d(54), 1, kept(d(55)) == 7 || S == 7,
    ram[54] == mode + 1 && ram[55] == 1, FA_2K, "RS0O", 1, ALL, .modes = {{0, 7, 1}}, .hold = 2, .difficulties = "01")
BY_FORMULA(ice_hockey, d(10) - d(11), 0, ram[6] == 0 && ram[7] == 0,
    ram[0] == mode, FA_4K, "RSO", 0, ALL, .at_most_one = true, .modes = {{0, 2, 2}}, .hold = 2,
    .difficulties = "0123")
BY_FORMULA(jamesbond, d(94, 93, 92), lo(6) + 1, L == 1 && ram[12] == 0x68,
    ram[12] == mode || ram[12] == mode + 72, FA_E0, "RSOL", 6, ALL, .modes = {{0, 1, 1}}, .hold = 20)
BY_FORMULA(journey_escape, d(16, 17, 18), 0, ram[21] == 0 && ram[22] == 0,
    NO_MENU, FA_4K, "RSO", 0, ALL & ~(ONE(FIRE) | ONE(UPFIRE)), .height = 230, .ignores_reward = 50000,
    .difficulties = "01", .start = {{FA_FIRE, 1}})
BY_FORMULA(kaboom, d(35, 36, 37), 1, ram[33] == 0 || S == 999999,
    NO_MENU, FA_2K, "RSO", 1, ONE(NOOP) | ONE(FIRE) | ONE(RIGHT) | ONE(LEFT), .controller = FA_FIRST_PADDLE,
    .start = {{FA_FIRE, 1}})
BY_FORMULA(kangaroo, d(39, 40) * 100, (ram[45] & 7) + 1, ram[45] == 255,
    (ram[58] & 127) == mode, FA_F8, "RSOL", 3, ALL, .modes = {{0, 1, 1}}, .hold = 2)
BY_FORMULA(keystone_kapers, d(27, 28), ram[22], L == 0 && ram[8] == 0,
    NO_MENU, FA_4K, "RSOL", 3, ALL & ~(ONE(UPRIGHTFIRE) | ONE(UPLEFTFIRE) | ONE(DOWNRIGHTFIRE) | ONE(DOWNLEFTFIRE)),
    .pal = true, .start = {{FA_RESET, 1}}, .rolls_over_at = 10000)
BY_FORMULA(king_kong, d(2, 3), ram[110], L == 0,
    ram[108] == 2 * mode, FA_4K, "RSOL", 3, FOUR_WAYS | ONE(FIRE), .pal = true, .modes = {{0, 3, 1}}, .hold = 2,
    .rolls_over_at = 10000)
BY_FUNCTION(klax, cartridge_ram[106] == mode, FA_F6SC, "RSO", 1, ALL, .pal = true, .modes = {{0, 2, 1}}, .hold = 2,
    .start = {{FA_FIRE, 1}, {FA_NOOP, 1}})
BY_FORMULA(koolaid, d(0, 1) * 100, 0, ram[81] == 0x80,
    NO_MENU, FA_4K, "RSO", 0, EIGHT_WAYS)
BY_FORMULA(krull, d(28, 29, 30), (ram[31] & 7) + 1, ram[31] == 0 && ram[34] == 3 && ram[0] == 0x80,
    NO_MENU, FA_F8, "RSOL", 3, ALL)
BY_FORMULA(kung_fu_master, d(24, 25, 26), (ram[29] & 7) + 1, ram[29] == 255,
    NO_MENU, FA_F8, "RSOL", 4, ALL & ~(ONE(FIRE) | ONE(UPRIGHT) | ONE(UPLEFT) | ONE(UPFIRE)), .tops_out = true)
/* laser_gates' top byte counts in binary, so its score falls by 60,000 after every 160,000. */
BY_FORMULA(laser_gates, d(0, 1, 2), 0, ram[3] == 0,
    NO_MENU, FA_4K, "RSO", 0, ALL, .pal = true, .start = {{FA_RESET, 1}}, .rolls_over_at = 60000)
BY_FORMULA(lost_luggage, d(20, 21, 22), ram[74], L == 0 && ram[72] == 10 && ram[37] == 0 && ram[41] == 0,
    ram[20] == 3 * mode + 1, FA_4K, "RSOL", 3, EIGHT_WAYS, .modes = {{0, 1, 1}}, .hold = 2, .difficulties = "01",
    .start = {{FA_FIRE, 1}}, .ignores_fire = true)
BY_FORMULA(mario_bros, d(9, 10) * 100, ram[7], L == 0,
    ram[0] == mode, FA_F8, "RSLO", 0, ALL, .modes = {{0, 6, 2}}, .hold = 5, .start = {{FA_NOOP, 10}, {FA_FIRE, 7}})
BY_FUNCTION(miniature_golf, NO_MENU, FA_2K, "ROabcde", 1, ALL, .difficulties = "01")
BY_FORMULA(montezuma_revenge, d(19, 20, 21), (ram[58] & 7) + 1, ram[58] == 0 && ram[126] == 0x60,
    NO_MENU, FA_E0, "RSOL", 6, ALL)
BY_FORMULA(mr_do, d(3, 2) * 10, ram[91], ram[90] == 0x40,
    ram[0] == mode, FA_F8, "RSOL", 4, FOUR_WAYS_AND_FIRE, .pal = true, .modes = {{0, 3, 1}}, .hold = 5,
    .start = {{FA_FIRE, 1}}, .rolls_over_at = 100000)
BY_FORMULA(ms_pacman, d(122, 121, 120), (ram[123] & 7) + 1, lo(123) == 0 && ram[39] == 0x53,
    ram[25] == (mode ? mode : 1) && ram[33] == (mode == 0), FA_F8, "RSOL", 3, EIGHT_WAYS, .hides_hmove = true,
    .modes = {{0, 3, 1}}, .hold = 10)
BY_FORMULA(name_this_game, d(68, 69, 70), ram[71] & 7, L == 0,
    ram[94] == mode, FA_4K, "RSOL", 3, SIDEWAYS_AND_FIRE, .modes = {{8, 40, 16}}, .hold = 2, .difficulties = "01")
BY_FUNCTION(othello, ram[94] == mode + 1, FA_2K, "RSO0", 1, EIGHT_WAYS | ONE(FIRE), .modes = {{0, 2, 1}}, .hold = 2,
    .difficulties = "02")
BY_FORMULA(pacman, d(80, 78, 76), ram[24] + 1, L == 1 && ram[100] == 0x3F,
    ram[76] == mode + 1 && ram[102] == 0, FA_4K, "RSOL", 4, FOUR_WAYS, .pal = true, .modes = {{0, 7, 1}}, .hold = 2,
    .difficulties = "01")
BY_FORMULA(phoenix, d(73, 72) * 100 + hi(71) * 10, ram[75] & 7, ram[76] == 0x80,
    NO_MENU, FA_F8, "RSOL", 5, SIDEWAYS_AND_FIRE | ONE(DOWN) | ONE(DOWNFIRE))
BY_FORMULA(pitfall, d(85, 86, 87), hi(0) == 10 ? 3 : hi(0) == 8 ? 2 : 1, hi(0) == 0 && ram[30],
    NO_MENU, FA_4K, "RSOL", 3, ALL, .start = {{FA_UP, 1}})
BY_FORMULA(pitfall2, d(71, 72, 73), 1, S == 199000,
    NO_MENU, FA_DPC, "RSOL", 1, ALL, .start = {{FA_UP, 1}})
BY_FORMULA(pong, ram[14] - ram[13], 0, ram[13] == 21 || ram[14] == 21,
    ram[22] == mode, FA_2K, "RSO", 0, SIDEWAYS_AND_FIRE, .controller = FA_SECOND_PADDLE, .modes = {{0, 1, 1}},
    .hold = 2, .difficulties = "0123")
BY_FORMULA(pooyan, d(8, 9, 10), (ram[22] & 7) + 1, ram[22] == 0 && ram[24] == 5,
    ram[61] == mode, FA_4K, "RSOL", 3, ONE(NOOP) | ONE(FIRE) | ONE(UP) | ONE(DOWN) | ONE(UPFIRE) | ONE(DOWNFIRE),
    .first_line = 26, .height = 220, .modes = {{10, 70, 20}}, .hold = 2, .before = {{FA_SELECT, 2}})
BY_FORMULA(private_eye, d(72, 73, 74), 0, ram[66] > 1,
    ram[0] == mode, FA_F8, "RSO", 0, ALL, .modes = {{0, 4, 1}}, .hold = 2, .difficulties = "0123",
    .start = {{FA_UP, 1}})
BY_FUNCTION(qbert, NO_MENU, FA_4K, "RSO0L", 4, FOUR_WAYS | ONE(FIRE), .first_line = 40, .difficulties = "01",
    .first_kept = 2)
BY_FUNCTION(riverraid, NO_MENU, FA_4K, "RSO0", 4, ALL, .difficulties = "01", .first_kept = 0x58,
    .lives_of = riverraid_lives)
BY_FORMULA(road_runner, n(76, 75, 74, 73) * 100, (ram[68] & 7) + 1, L == 1 && (ram[57] || ram[61]),
    NO_MENU, FA_F6, "RSOL", 3, ALL)
BY_FORMULA(robotank, ram[54] * 12 + ram[53], lo(40) + 1, ram[40] == 0 && ram[52] == 255,
    NO_MENU, FA_FE, "RSOL", 4, ALL, .rolls_over_at = 3072)
BY_FORMULA(seaquest, d(56, 57, 58), ram[59] + 1, ram[35],
    NO_MENU, FA_4K, "RSOL", 4, ALL, .difficulties = "01")
BY_FORMULA(sir_lancelot, d(30, 31, 32), ram[41], L == 0 && ram[39] == 0xA0,
    NO_MENU, FA_F8, "RSOL", 3, SIDEWAYS_AND_FIRE, .pal = true, .start = {{FA_RESET, 1}, {FA_LEFT, 1}})
BY_FORMULA(skiing, ram[104] * 6000 + d(105, 106), 0, ram[17] == 255,
    NO_MENU, FA_2K, "RSO", 0, ONE(NOOP) | ONE(RIGHT) | ONE(LEFT), .negates = true, .start = {{FA_DOWN, 16}},
    .ignores_fire = true)
BY_FORMULA(solaris, d(94, 93, 92) * 10, lo(89), ram[89] == 0,
    NO_MENU, FA_F6, "RSOL", 3, ALL, .rolls_over_at = 10000000)
BY_FORMULA(space_invaders, d(102, 104), ram[73], L == 0 || ram[24] & 0x80,
    ram[92] == mode, FA_4K, "RSOL", 3, SIDEWAYS_AND_FIRE, .pays_across_rollover = true, .modes = {{0, 15, 1}}, .hold = 2,
    .difficulties = "01", .rolls_over_at = 10000)
BY_FORMULA(space_war, d(39), 1, S == 10 || ram[0] == 0,
    d(39) == mode, FA_2K, "RSO", 1, ALL, .pal = true, .modes = {{6, 17, 1}}, .hold = 2)
BY_FORMULA(star_gunner, n(6, 5, 4, 3) * 100, seen(ram[7] == 5) ? lo(7) : 5, ram[7] == 0,
    ram[116] == mode, FA_4K, "RSOLF", 5, ALL, .modes = {{0, 3, 1}}, .hold = 15)
BY_FUNCTION(superman, NO_MENU, FA_4K, "R0O", 1, ALL, .difficulties = "0123")
BY_FORMULA(surround, d(119) - d(118), 1, d(118) == 10 || d(119) == 10,
    ram[121] == mode + 1, FA_2K, "RSO", 1, FOUR_WAYS, .controller = FA_RIGHT_JOYSTICK, .modes = {{0, 2, 2}},
    .hold = 2, .difficulties = "0123")
BY_FUNCTION(tennis, ram[0] == mode, FA_2K, "RO01", 0, ALL, .modes = {{0, 2, 2}}, .hold = 2, .difficulties = "0123")
BY_FUNCTION(tetris, NO_MENU, FA_2K, "RSOFL", 0, ONE(NOOP) | ONE(FIRE) | ONE(RIGHT) | ONE(LEFT) | ONE(DOWN),
    .rolls_over_at = 10000)
BY_FUNCTION(tic_tac_toe_3d, ram[8] == mode, FA_2K, "RO", 1, EIGHT_WAYS | ONE(FIRE), .modes = {{0, 8, 1}}, .hold = 2,
    .difficulties = "02")
BY_FORMULA(time_pilot, d(15, 13) * 100, lo(0) == 2 ? (ram[11] & 7) + 1 : L, ram[32],
    NO_MENU, FA_F8, "RSOL", 5, FOUR_WAYS_AND_FIRE, .difficulties = "012")
BY_FORMULA(trondead, d(61, 62, 63), 5 - ram[72], L == 0,
    NO_MENU, FA_4K, "RSOL", 5, ALL, .difficulties = "01")
BY_FORMULA(turmoil, (d(10, 9) + ram[83]) * 10, ram[57], L == 0 && ram[69] == 1,
    ram[106] == mode, FA_4K, "RSOL", 4, EIGHT_WAYS | ONE(FIRE) | ONE(RIGHTFIRE) | ONE(LEFTFIRE), .modes = {{0, 8, 1}},
    .hold = 2, .start = {{FA_FIRE, 1}}, .rolls_over_at = 100000)
BY_FORMULA(tutankham, d(26, 28), ram[30] & 3, ram[30] == 0 && ram[1] != 0x84,
    ram[43] == mode, FA_E0, "RSOL", 3, FOUR_WAYS | ONE(UPFIRE) | ONE(RIGHTFIRE) | ONE(LEFTFIRE),
    .modes = {{0, 12, 4}}, .hold = 2, .rolls_over_at = 10000)
BY_FORMULA(up_n_down, d(0, 1, 2), lo(6) + 1, L == 1 && ram[20] > 0x40,
    NO_MENU, FA_F8, "RSOL", 5, ONE(NOOP) | ONE(FIRE) | ONE(UP) | ONE(DOWN) | ONE(UPFIRE) | ONE(DOWNFIRE),
    .first_line = 30, .difficulties = "0123", .start = {{FA_FIRE, 1}})
BY_FORMULA(venture, d(71, 72) * 100, (ram[70] & 7) + 1, ram[70] == 0 && ram[77] == 255 && ram[63] & 0x80,
    NO_MENU, FA_4K, "RSOL", 4, ALL, .difficulties = "0123")
BY_FUNCTION(video_checkers, ram[118] == mode + 6 * (mode > 10), FA_4K, "RO", 1,
    ONE(FIRE) | ONE(UPRIGHT) | ONE(UPLEFT) | ONE(DOWNRIGHT) | ONE(DOWNLEFT), .modes = {{1, 9, 1}, {11, 19, 1}},
    .hold = 1)
BY_FUNCTION(video_chess, ram[106] == mode, FA_4K, "ROL", 1, EIGHT_WAYS | ONE(FIRE), .modes = {{0, 4, 1}}, .hold = 1)
BY_FUNCTION(video_cube, (ram[123] & 31) == 2 * (mode % 100) * (mode % 100), FA_4K, "01RO", 1, ALL,
    .modes = {{0, 5000, 100}, {1, 5001, 100}, {2, 5002, 100}}, .hold = 2, .difficulties = "01",
    .start = {{FA_NOOP, 61}, {FA_FIRE, 1}, {FA_NOOP, 2}}, .menu = FA_SELECT_THEN_CUBE)
BY_FORMULA(video_pinball, d(52, 50, 48), 4 + (ram[40] & 1) - (ram[25] & 7), ram[47] & 1,
    ram[65] == mode, FA_4K, "RSOL", 3, SIDEWAYS_AND_FIRE | ONE(UP) | ONE(DOWN) | ONE(UPFIRE), .modes = {{0, 2, 2}},
    .hold = 2, .difficulties = "01")
BY_FORMULA(wizard_of_wor, (d(8, 6) - 8000 * (d(8, 6) >= 8000)) * 100, ram[87] & 1 ? L : lo(13),
    lo(13) == 0 && ram[116] == 0xF8,
    NO_MENU, FA_4K, "RSOL", 3, FOUR_WAYS_AND_FIRE, .controller = FA_RIGHT_JOYSTICK, .difficulties = "01",
    .rolls_over_at = 200000)
BY_FUNCTION(word_zapper, ram[91] == mode, FA_4K, "RSO", 1, ALL, .modes = {{0, 23, 1}}, .hold = 2,
    .difficulties = "0123", .start = {{FA_NOOP, 486}, {FA_FIRE, 1}, {FA_NOOP, 2}})
BY_FORMULA(yars_revenge, d(96, 97, 98), hi(30), L == 0,
    ram[99] == mode, FA_4K, "RSOL", 4, ALL, .modes = {{0, 96, 32}}, .hold = 1, .before = {{FA_SELECT, 2}},
    .difficulties = "01", .start = {{FA_FIRE, 1}})
BY_FORMULA(zaxxon, d(104, 105) * 100, ram[106] & 7, L == 0,
    ram[2] == mode, FA_F8, "RSOL", 5, ALL, .modes = {{0, 24, 8}}, .hold = 10)
