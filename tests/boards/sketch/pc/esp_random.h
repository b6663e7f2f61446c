#pragma once
#include "WiFi.h"

inline uint32_t esp_random() { return random_word(); }
