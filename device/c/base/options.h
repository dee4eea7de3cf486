/* Build options that need no compiler flag. An export defines LOCUTOR_NO_ENCODER here if its model has none. */
