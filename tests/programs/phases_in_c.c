#include <stdio.h>

#include <tenon/tenon.h>

static void between(tn_registrar* registrar) {
    (void)registrar;
    printf("between ");
}

TN_INITIALISER(2, between);
TN_EXPORT("t.ParentInC", TN_ABSTRACT());
