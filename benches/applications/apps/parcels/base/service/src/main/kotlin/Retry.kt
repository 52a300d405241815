package com.example.parcels.service

import java.io.IOException

/** Runs a call to a carrier, and again while the line is down. */
inline fun <T> retrying(attempts: Int, call: () -> T): T {
    var failure: IOException? = null
    for (attempt in 1..attempts) {
        try {
            return call()
        } catch (down: IOException) {
            failure = down
        }
    }
    throw IllegalStateException("gave up after $attempts attempts", failure)
}
