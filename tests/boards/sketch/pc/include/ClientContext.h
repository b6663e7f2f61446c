#include "../WiFi.h"
