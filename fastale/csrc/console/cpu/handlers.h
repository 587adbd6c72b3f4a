/* Threaded dispatch among numbered handlers within one function. Each handler ends in its own
   computed goto, which predicts better than a shared switch. Without FA_CODE_PER_OPCODE it is a switch.

       FA_HANDLER_TABLE(count, [number] = &&label, ...);
       FA_DISPATCH(number);
       FA_EACH_HANDLER { FA_HANDLER(label, number) ... } */
#pragma once

#include "../../platform.h"

#if FA_CODE_PER_OPCODE
#define FA_HANDLER_TABLE(count, ...) static const void *const HANDLERS[count] = {__VA_ARGS__}
#define FA_DISPATCH(number) goto *HANDLERS[number]
#define FA_EACH_HANDLER
#define FA_HANDLER(label, number) label:
#else
#define FA_HANDLER_TABLE(count, ...) unsigned handler
#define FA_DISPATCH(number) do { handler = (number); goto dispatch; } while (0)
#define FA_EACH_HANDLER dispatch: switch (handler)
#define FA_HANDLER(label, number) case number:
#endif
