#include "Servo.h"

#include <util/atomic.h>

enum { COUNTS_A_US = F_CPU / 8000000, LATE_US = 2, USUAL_US = 1500 };
static const uint16_t FRAME_COUNTS = 20000u * COUNTS_A_US;

/* A 16-bit timer's registers lie at the same distances from its first. */
enum { CONTROL_B = 1, COUNT = 4, COMPARE_A = 8 };
#define WORD(timer, offset) (*(volatile uint16_t *)(controls[timer] + (offset)))
#ifdef TCNT5
static volatile uint8_t *const controls[] = {&TCCR5A, &TCCR1A, &TCCR3A, &TCCR4A};
static volatile uint8_t *const masks[] = {&TIMSK5, &TIMSK1, &TIMSK3, &TIMSK4};
#else
static volatile uint8_t *const controls[] = {&TCCR1A};
static volatile uint8_t *const masks[] = {&TIMSK1};
#endif

static volatile struct {
    uint8_t pin;
    bool is_attached;
    uint16_t counts;
} slots[MAX_SERVOS];
static uint8_t slot_count;

/* Each servo has its turn, attached or not, and then the timer rests for what is left of the frame. */
static void next_turn(uint8_t timer)
{
    static struct {
        uint8_t begun;
        uint16_t frame_start;
    } frames[MAX_SERVOS / SERVOS_PER_TIMER];
    auto &frame = frames[timer];
    const uint8_t next = timer * SERVOS_PER_TIMER + frame.begun;
    if (!frame.begun)
        frame.frame_start = WORD(timer, COUNT);
    else if (slots[next - 1].is_attached)
        digitalWrite(slots[next - 1].pin, LOW);
    const uint16_t now = WORD(timer, COUNT), spent = now - frame.frame_start;
    if (frame.begun == SERVOS_PER_TIMER || next == slot_count) {
        WORD(timer, COMPARE_A) = now + (spent < FRAME_COUNTS - 40 ? FRAME_COUNTS - spent : 40);
        frame.begun = 0;
        return;
    }
    WORD(timer, COMPARE_A) = now + slots[next].counts;
    if (slots[next].is_attached)
        digitalWrite(slots[next].pin, HIGH);
    frame.begun++;
}

#ifdef TCNT5
ISR(TIMER5_COMPA_vect) { next_turn(0); }
ISR(TIMER1_COMPA_vect) { next_turn(1); }
ISR(TIMER3_COMPA_vect) { next_turn(2); }
ISR(TIMER4_COMPA_vect) { next_turn(3); }
#else
ISR(TIMER1_COMPA_vect) { next_turn(0); }
#endif

Servo::Servo() : number(slot_count++)
{
    writeMicroseconds(USUAL_US);
}

void Servo::attach(int pin, int shortest, int longest)
{
    const uint8_t timer = number / SERVOS_PER_TIMER;
    shortest_us = shortest;
    longest_us = longest;
    pinMode(pin, OUTPUT);
    slots[number].pin = pin;
    slots[number].is_attached = true;
    if (*masks[timer])
        return;
    controls[timer][0] = 0;
    controls[timer][CONTROL_B] = _BV(CS11);
    WORD(timer, COMPARE_A) = WORD(timer, COUNT) + 100;
    *masks[timer] = _BV(OCIE1A);
}

void Servo::detach()
{
    slots[number].is_attached = false;
}

bool Servo::attached()
{
    return slots[number].is_attached;
}

void Servo::writeMicroseconds(int microseconds)
{
    const uint16_t counts = (constrain(microseconds, shortest_us, longest_us) - LATE_US) * COUNTS_A_US;
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        slots[number].counts = counts;
    }
}
